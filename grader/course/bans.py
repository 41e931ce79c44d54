"""What `forbid` may list, besides dotted names."""

import ast
import builtins
import re
import sys

from grader.model.course import Settings

_LOOPS = (ast.For, ast.AsyncFor, ast.comprehension)
SYNTAX: dict[str, tuple[type, ...]] = {
    "while": (ast.While,),
    "for": _LOOPS,
    "if": (ast.If, ast.IfExp),
    "lambda": (ast.Lambda,),
    "try": (ast.Try,),
    "import": (ast.Import, ast.ImportFrom),
    "global": (ast.Global,),
    "class": (ast.ClassDef,),
    "in": (ast.In, ast.NotIn),
    "break": (ast.Break,),
    "continue": (ast.Continue,),
    "yield": (ast.Yield, ast.YieldFrom),
    "match": (ast.Match,),
    "*": (ast.Mult,),
    "/": (ast.Div,),
    "//": (ast.FloorDiv,),
    "%": (ast.Mod,),
    "**": (ast.Pow,),
    "@": (ast.MatMult,),
}


def unknown_ban(ban: str, settings: Settings) -> str:
    """Why this entry could never match, which would let everyone past it. Empty if it can."""
    top, _, rest = ban.partition(".")
    if ban in SYNTAX:
        return ""
    if not re.fullmatch(r"\w+(\.\w+)*", ban):
        return f"Give a dotted name, or one of: {' '.join(SYNTAX)}."
    if hasattr(builtins, top):
        return "" if not rest or hasattr(getattr(builtins, top), rest) else f"`{top}` has no `{rest}`."
    modules = (*settings.packages, *settings.exercises, *(name.removesuffix(".py") for name in settings.provided))
    if top in sys.stdlib_module_names or top == "numpy" or any(re.split("[./]", name)[0] == top for name in modules):
        return ""
    return "It is no built-in, or module that students can import. Give its full name, such as `numpy.linalg.norm`."
