"""Why code that fails here may have run on the student's Python, NumPy or pandas."""

import ast
import builtins
import re
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module

from grader.files.syntax import parsed
from grader.intake.newer_syntax import NEWER_CELL, is_newer_syntax

# What some versions have and others lack, from Python 3.10 to 3.15 and NumPy 1.26 to 2.4.
_NAMES = {
    "asyncio": "Barrier QueueShutDown Runner TaskGroup timeout timeout_at",
    "builtins": "BaseExceptionGroup ExceptionGroup frozendict",
    "calendar": """Day Month JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER""",
    "contextlib": "chdir",
    "copy": "replace",
    "csv": "QUOTE_NOTNULL QUOTE_STRINGS",
    "datetime": "UTC date.strptime time.strptime",
    "decimal": "Decimal.from_number",
    "enum": "EnumCheck EnumType FlagBoundary ReprEnum StrEnum global_enum member nonmember property verify",
    "fractions": "Fraction.from_number",
    "functools": "Placeholder",
    "heapq": "heapify_max heappop_max heappush_max heappushpop_max heapreplace_max",
    "itertools": "batched",
    "math": "cbrt exp2 fma fmax fmin isnormal issubnormal signbit sumprod",
    "operator": "call is_none is_not_none",
    "os": "process_cpu_count",
    "random": "binomialvariate",
    "re": "NOFLAG PatternError prefixmatch",
    "statistics": "kde kde_random",
    "sys": "exception",
    "typing": """LiteralString Never NoDefault NotRequired ReadOnly Required Self TypeAliasType TypeForm TypeIs
        TypeVarTuple Unpack assert_never assert_type dataclass_transform override reveal_type""",
    "uuid": "uuid6 uuid7 uuid8",
    "warnings": "deprecated",
    "numpy": """Inf Infinity NAN NINF NZERO NaN PINF PZERO alltrue asfarray cfloat complex_ cumproduct
        find_common_type float_ in1d infty issubsctype longfloat mat math msort product round_ sometrue
        string_ trapz unicode_ acos acosh asin asinh astype atan atan2 atanh bitwise_count bool concat cumulative_prod
        cumulative_sum isdtype long matrix_transpose matvec permute_dims pow trapezoid unique_all unique_counts
        unique_inverse unique_values unstack vecdot vecmat linalg.diagonal linalg.matmul linalg.matrix_norm
        linalg.outer linalg.svdvals linalg.trace linalg.vecdot linalg.vector_norm linalg.cross
        linalg.matrix_transpose linalg.tensordot bitwise_invert bitwise_left_shift bitwise_right_shift""",
}
_VARYING = {f"{module}.{name}" for module, names in _NAMES.items() for name in names.split()}
_LAST_WORDS = {name.rpartition(".")[2] for name in _VARYING}
_MODULES = """tomllib annotationlib compression profiling aifc asynchat asyncore audioop binhex cgi cgitb chunk crypt
    distutils imghdr imp lib2to3 mailcap nntplib pipes smtpd sndhdr sunau telnetlib uu xdrlib"""
# The code does not show whose module it imports, nor what a method is called on, so these are known by their errors.
_VARYING_ERROR = re.compile(
    rf"No module named '(?:{'|'.join(_MODULES.split())})'"
    r"|'(?:int|bool)' object has no attribute 'is_integer'|'\w*Error' object has no attribute 'add_note'"
    r"|'(?:Posix|Windows)Path' object has no attribute '(?:walk|full_match|copy|copy_into|move|move_into)'"
    r"|'numpy\.ndarray' object has no attribute '(?:ptp|itemset|newbyteorder|tostring|mT)'"
    r"|`(?:ptp|itemset|newbyteorder)` was removed|\b(?:map|str\.replace)\(\) takes no keyword arguments"
    r"|batched\(\) takes at most 2 arguments|unsupported format string passed to Fraction"
    # What pandas 3 removed.
    r"|'(?:DataFrame|Series)' object has no attribute '(?:applymap|backfill|pad|first|last|ravel|swapaxes)'"
    r"|GroupBy' object has no attribute 'fillna'|module 'pandas' has no attribute 'value_counts'"
    r"|\b(?:fillna|groupby|read_csv|to_datetime)\(\) got an unexpected keyword argument "
    r"'(?:method|axis|downcast|delim_whitespace|date_parser|infer_datetime_format)'"
    r"|Invalid frequency: \d*[MQYAHTSL]\b"
)
_HERE = "Python {}.{}".format(*sys.version_info)
_ADVICE = "Grade again with the version that it was written for, or mark it by hand."


def failure_doubt(message: str) -> str:
    """Empty unless a check's `message` has an error that another version would not raise."""
    if found := _VARYING_ERROR.search(message):
        return f"This may run on another version of Python or of a package ({found[0]}). {_ADVICE}"
    return ""


def version_doubt(file: str, code: str) -> str:
    """Empty if nothing in `code` is known to depend on the version."""
    return f"{file} {cause}. {_ADVICE}" if (cause := _cause(code)) else ""


@lru_cache(maxsize=16)
def _cause(code: str) -> str:
    tree = parsed(code)
    if f'SyntaxError("{NEWER_CELL}' in code or (tree is None and is_newer_syntax(code)):
        return f"has syntax that is too new for {_HERE}, which graded it"
    if tree is None:
        return ""
    may_vary = not _LAST_WORDS.isdisjoint(re.findall(r"\w+", code))  # which is much quicker to tell
    for name in sorted(_VARYING.intersection(_names_used(tree))) if may_vary else ():
        if not _exists(name):
            here = f"NumPy {import_module('numpy').__version__}" if name.startswith("numpy.") else _HERE
            return f"uses {name.removeprefix('builtins.')}, which other versions have. It was graded with {here}"
    if sys.version_info < (3, 14) and (early := next(_annotated_early(tree), "")):
        return f"has {early} in an annotation before it is defined, which needs Python 3.14. It was graded with {_HERE}"
    return ""


def _names_used(tree: ast.Module) -> Iterator[str]:
    """In full, as numpy.trapz for np.trapz. An import that nothing uses costs nothing, and is left out."""
    nodes = [*ast.walk(tree)]
    imported: dict[str, str] = {}
    starred = {"builtins"}
    for node in nodes:
        if isinstance(node, ast.Import):
            imported |= {alias.asname or alias.name: alias.name for alias in node.names}
            imported |= {top: top for alias in node.names if not alias.asname for top in alias.name.split(".")[:1]}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            imported |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
            if node.names[0].name == "*":
                starred.add(node.module)
    own = {*_bound_in(nodes)}
    starred &= {name.rpartition(".")[0] for name in _VARYING}
    for node in nodes:
        path = ""
        while isinstance(node, ast.Attribute) and path.count(".") < 2:
            path = f".{node.attr}{path}"
            node = node.value
        if isinstance(node, ast.Name) and node.id in imported:
            yield imported[node.id] + path
        elif isinstance(node, ast.Name) and node.id not in own and not hasattr(builtins, node.id):
            yield from (f"{module}.{node.id}{path}" for module in starred)


def _exists(name: str) -> bool:
    module, *attributes = name.split(".")
    found: object = import_module(module)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for attribute in attributes:
            found = getattr(found, attribute, None)
    return found is not None


def _bound_in(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]


def _annotated_early(tree: ast.Module) -> Iterator[str]:
    """From 3.14 an annotation is not evaluated, so a method may name its own class in one."""
    known = {*dir(builtins)}
    for statement in tree.body:
        members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
        for member in members:
            names = (node for one in _annotations(member) for node in ast.walk(one) if isinstance(node, ast.Name))
            yield from (name.id for name in names if name.id not in known)
            is_function = isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef)
            known.update(_bound_in([member] if is_function else [*ast.walk(member)]))
        known.update(_bound_in([statement]))
        if known & {"*", "annotations"}:  # any name may be defined, or `__future__` has put them all off
            return


def _annotations(node: ast.stmt) -> list[ast.expr]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        arguments = (one.annotation for one in ast.walk(node.args) if isinstance(one, ast.arg))
        return [*filter(None, (*arguments, node.returns))]
    # A bare `kept: b` at the margin defines nothing, so nothing is lost with it.
    return [node.annotation] if isinstance(node, ast.AnnAssign) and (node.value or node.col_offset) else []
