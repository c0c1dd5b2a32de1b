"""In the compiled source, V(x) puts x in a variable, so that no compiler works the expression out early."""

import re
from random import choice, randint

from compilers import run

SMALL = ["0", "1", "2", "3", "7", "31", "32", "33", "64", "100", "127"]
INTS = SMALL + ["255", "65536", "2147483647", "0x7fffffff"]
FLOATS = ["0.1", "0.2", "0.5", "2.5", "3.0", "1e10", "16777217.0", "19.99"]
SHARED = "+ - * / % & | ^ << >>".split()
TYPES = {
    "c": ["uint8_t", "int8_t", "short", "int", "unsigned", "int64_t", "uint64_t"],
    "java": ["byte", "short", "int", "long"],
    "go": ["int8", "uint8", "int32", "uint32", "int64", "uint64", "int", "float32", "float64"],
    "rust": ["i8", "u8", "i32", "u32", "i64", "u64", "f32", "f64"],
}


def chain(operand, operators):
    """With no brackets, so that precedence is tested."""
    return operand() + "".join(f" {choice(operators)} {operand()}" for _ in range(randint(1, 2)))


def signed(literals):
    return lambda: f"{choice(['', '', '-'])}V({choice(literals)})"


def javascript():
    if randint(0, 4) == 0:
        return chain(signed([f"{n}n" for n in SMALL]), SHARED)
    return choice(["%s", "%s", "Math.round(%s)", "~(%s)"]) % chain(signed(INTS + FLOATS + ["9007199254740993"]), SHARED + [">>>", "<"])


def python():
    if randint(0, 1):
        return chain(signed(SMALL), [each for each in SHARED if each != "/"] + ["//", "<"])
    return choice(["%s", "%s", "round(%s)", "round(%s, 1)", "int(%s)"]) % chain(signed(INTS + FLOATS + ["9007199254740993"]), "+ - * / // %".split())


def c_family(language, wide, single):
    def cast(operand):
        return lambda: choice(["", "", f"({choice(TYPES[language])}) "]) + operand()

    if randint(0, 2) == 0:
        return choice(["%s", f"({choice(TYPES[language])}) (%s)"]) % chain(signed(INTS + FLOATS + single), "+ - * /".split())
    return chain(cast(signed(INTS + wide)), SHARED + ([">>>"] if language == "java" else ["<"]))


def typed(language, literal, convert):
    kind = choice(TYPES[language])
    is_float = kind[0] == "f"
    sign = ["", ""] if kind[0] == "u" else ["", "", "-"]
    operators = "+ - * /".split() if is_float else SHARED + (["&^"] if language == "go" else [])
    text = chain(lambda: choice(sign) + literal % dict(kind=kind, value=choice(FLOATS if is_float else SMALL)), operators)
    if language == "rust" and not is_float and randint(0, 3) == 0:
        text = f"({text}).{choice(['wrapping_add', 'wrapping_mul', 'saturating_sub', 'rem_euclid'])}({choice(SMALL)})"
    return choice([text, convert % dict(kind=choice(TYPES[language]), value=text)])


def go():
    if randint(0, 4) == 0:
        return choice([chain(lambda: choice(SMALL[1:] + FLOATS), "+ - * /".split()), chain(lambda: choice(SMALL[1:5]), SHARED[:-2] + ["&^"])])
    return typed("go", "V(%(kind)s(%(value)s))", "%(kind)s(%(value)s)")


MAKERS = {
    "javascript": javascript,
    "python": python,
    "java": lambda: c_family("java", ["4294967296L", "9223372036854775807L", "0xffffffff"], ["0.1f", "3.0f"]),
    "c": lambda: c_family("c", ["1u", "4294967295u", "0xffffffff", "4294967296", "1ULL", "010"], ["0.1f", "3.0f"]),
    "go": go,
    "rust": lambda: typed("rust", "%(value)s%(kind)s", "(%(value)s) as %(kind)s"),
}


def cases(count):
    for language, make in MAKERS.items():
        sources = [make() for _ in range(-(-count // len(MAKERS)))]
        plain = [re.sub(r"V\((\w+\([^()]*\)|[^()]*)\)", r"\1", source) for source in sources]
        values = run(language, sources if language in ("c", "go") else plain)
        for text, value in zip(plain, values):
            if value == "!":
                yield dict(claim=f"{text} is undefined behaviour", language=language, holds=True) if language == "c" else dict(claim=f"{text} is 0", language=language)
            else:
                slip = re.fullmatch(r"-?\d{1,6}", value) and choice([0, 1])
                yield dict(claim=f"{text} is {int(value) + 1 if slip else value.replace('-nan', 'nan')}", language=language, holds=not slip)
