"""Plant disguised copies among real programs, and count those found and the other pairs listed.

    python benchmarks/copying.py FILE.json.gz...

Each file is JSON with `programs`, a map from a label to Python source. Labels that start with "correct" are left out,
since the thresholds were chosen on those.
"""

import ast
import builtins
import gzip
import json
import random
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from grader.copying.pairs import alike_pairs, features_of

CLASS, COPIES, ROUNDS = 100, 10, 20


def names_in(node):
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def renamed(tree, rng):
    own = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    new = {name: f"n{rng.randrange(10**6)}" for name in sorted(own)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.arg):
            field = "id" if isinstance(node, ast.Name) else "arg"
            setattr(node, field, new.get(getattr(node, field), getattr(node, field)))


def reordered(tree, rng):
    """Functions are shuffled, and neighbouring statements that share no name change places."""
    if all(isinstance(node, ast.FunctionDef) for node in tree.body):
        rng.shuffle(tree.body)
    for body in [node.body for node in ast.walk(tree) if isinstance(getattr(node, "body", None), list)]:
        for at in range(len(body) - 1):
            pair = body[at : at + 2]
            is_simple = all(isinstance(one, ast.Assign | ast.AugAssign | ast.Expr) for one in pair)
            if is_simple and not (names_in(pair[0]) & names_in(pair[1])) - {*dir(builtins)}:
                body[at : at + 2] = pair[::-1]


def padded(tree, rng):
    """Two statements that do nothing."""
    bodies = [node.body for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.For | ast.While)]
    for text in ("unused = 0", "print('working')"):
        body = rng.choice(bodies or [tree.body])
        body.insert(rng.randrange(len(body) + 1), ast.parse(text).body[0])


class Restyled(ast.NodeTransformer):
    """Variables gain annotations, `+=` is written out, and comparisons are turned round."""

    def visit_Assign(self, node):
        is_plain = len(node.targets) == 1 and isinstance(node.targets[0], ast.Name)
        return ast.AnnAssign(node.targets[0], ast.Name("object"), node.value, 1) if is_plain else node

    def visit_AugAssign(self, node):
        return ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value), lineno=1)

    def visit_Compare(self, node):
        mirrored = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
        sign = len(node.ops) == 1 and mirrored.get(type(node.ops[0]))
        return ast.Compare(node.comparators[0], [sign()], [node.left]) if sign else node


def restyled(tree, rng):
    Restyled().visit(tree)


def disguised(source, rng, steps):
    """With its layout and comments changed too."""
    tree = ast.parse(source)
    for step in steps:
        step(tree, rng)
    lines = ast.unparse(tree).replace("    ", "  ").split("\n")
    return "\n".join(line + rng.choice(["", "  # my own work", "\n"]) for line in lines)


def listed(programs):
    return {(pair.first, pair.second) for pair in alike_pairs({n: features_of(s) for n, s in programs.items()})}


def measure(name, draw):
    rng, planted, found, others = random.Random(0), Counter(), Counter(), 0
    for _ in range(ROUNDS):
        originals = {f"s{number:03}": source for number, source in enumerate(draw(rng, CLASS - COPIES))}
        victims = rng.sample(sorted(originals), COPIES)
        for kind, steps in {"disguised": (), "padded too": (padded,), "restyled too": (restyled,)}.items():
            steps = (renamed, reordered, *steps)
            pairs = listed(originals | {f"{one}-copy": disguised(originals[one], rng, steps) for one in victims})
            for one in victims:
                is_long = sum(isinstance(node, ast.stmt) for node in ast.walk(ast.parse(originals[one]))) > 10
                for key in [kind, *["over 10 statements"] * (is_long and kind == "disguised")]:
                    planted[key] += 1
                    found[key] += (one, f"{one}-copy") in pairs
        others += len(listed(originals))
    recall = ", ".join(f"{kind} {found[kind]}/{planted[kind]}" for kind in sorted(planted))
    print(f"{name}: found {recall}; {others / ROUNDS:.1f} other pairs for each class")


def load(file):
    """Each different program once, since a student's repeated attempt is no false alarm."""
    programs = json.loads(gzip.decompress(Path(file).read_bytes()))["programs"]
    different = {}
    for label, source in programs.items():
        with suppress(SyntaxError):
            if not label.startswith("correct"):
                different[ast.dump(ast.parse(source))] = source
    return [*different.values()]


if __name__ == "__main__":
    sets = {Path(file).name: load(file) for file in sys.argv[1:]}
    for name, programs in sets.items():
        measure(name, lambda rng, count, programs=programs: rng.sample(programs, count))
    measure(
        "one of each", lambda rng, n: map("\n".join, zip(*(rng.sample(one, n) for one in sets.values()), strict=True))
    )
    rng = random.Random(0)
    for size in (500, 2000, 8000):
        programs = {str(n): "\n".join(rng.choice(one) for one in sets.values()) for n in range(size)}
        start = time.process_time()
        listed(programs)
        print(f"{size} students: {time.process_time() - start:.2f} s")
