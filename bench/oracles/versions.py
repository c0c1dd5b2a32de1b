"""PEP 440 is answered by `packaging`. Semver is answered from its specification, with no library."""

from random import choice, randint

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version


def python_version():
    release = ".".join(choice(["0", "1", "1", "1", "2", "10"]) for _ in range(randint(2, 3)))
    return release + "".join(choice([""] * 5 + parts) for parts in (["a1", "b2", "rc1"], [".post0", ".post1"], [".dev0", ".dev3"]))


def precedence(numbers, tag):
    return numbers, not tag, [(0, int(part), "") if part.isdigit() else (1, 0, part) for part in tag.split(".")]


def cases(_):
    tags = ["", "", "alpha", "alpha.1", "alpha.beta", "beta.2", "beta.11", "rc.1", "1"]
    while True:
        a, b = python_version() + choice([""] * 6 + ["+cu118"]), python_version()
        yield dict(claim=f"{a} < {b}", context="PEP 440", holds=Version(a) < Version(b))
        operator = choice(["~=", "==", "!=", "<", "<=", ">", ">="])
        specifier = operator + b + (choice(["", ".*"]) if operator in ("==", "!=") else "")
        try:
            yield dict(claim=f"{a} satisfies {specifier}", context="PEP 440", holds=SpecifierSet(specifier).contains(a, prereleases=True))
        except InvalidSpecifier:
            pass
        x, y = ([choice([0, 0, 1, 2, 10]) for _ in range(3)] for _ in range(2))
        left, right, s, t = ".".join(map(str, x)), ".".join(map(str, y)), choice(tags), choice(tags)
        near, numbers = choice([(left, x), (right, y)])
        yield dict(claim=f"in semver, {left}{s and '-' + s} > {near}{t and '-' + t}", holds=precedence(x, s) > precedence(numbers, t))
        sign, fixed = choice([("^", 1 if y[0] else 2 if y[1] else 3), ("~", 2)])
        yield dict(claim=f"{left} satisfies {sign}{right}", holds=x >= y and x[:fixed] == y[:fixed])
