"""A claim that names no language is answered by Python, and may get a verdict only if Java and Go agree."""

import json
import re
from fnmatch import fnmatchcase
from random import choice, choices, randint

from compilers import run

ATOMS = ["a", "b", "1", ".", r"\d", r"\w", r"\s", r"\W", "[ab]", "[^a]", r"[\d-]", r"\.", "(a|b)", "(?:ab)", r"(\w+)"]


def regex():
    body = "".join(choice(ATOMS) + choice(["", "", "", "*", "+", "?", "{2}", "+?"]) for _ in range(randint(1, 3)))
    return choice(["", "^", r"\b"]) + body + choice(["", "$", "$", "|^b"])


def text(alphabet, most=4):
    return "".join(choices(alphabet, k=randint(1, most)))


def cases(count):
    pairs = [(regex(), text("aaabb11 .-\n\né")) for _ in range(count // 7 + 1)]
    quoted = [tuple(map(json.dumps, pair)) for pair in pairs]
    java = run("java", ["java.util.regex.Pattern.compile(%s).matcher(%s).find()" % pair for pair in quoted])
    go = run("go", ["regexp.MustCompile(%s).MatchString(%s)" % pair for pair in quoted])
    for (pattern, subject), (_, written), in_java, in_go in zip(pairs, quoted, java, go):
        found = re.search(pattern, subject)
        answers = dict(python=bool(found), java=in_java == "true", go=in_go == "true")
        for language, holds in answers.items():
            yield dict(claim=f"/{pattern}/ finds a match in {written}", language=language, holds=holds)
        yield dict(claim=f"/{pattern}/ matches {written}", holds=bool(found) if len(set(answers.values())) == 1 else None)
        whole = found.group(found.re.groups and 1) if found else None
        yield dict(claim=f'/{pattern}/ on {written} captures {json.dumps(whole or "a")} in group {int("(" in pattern.replace("(?", ""))}', language="python", holds=bool(whole))
        glob, path = text(["a", "b", "*", "*", "?", "[ab]", "[!a]", "/", "."]), "a" + text("ab.") + choice(["", "/a", "/b.a"])
        yield dict(claim=f'fnmatch pattern "{glob}" matches "{path}"', holds=fnmatchcase(path, glob))
        word, slip = text("aé€😀\u0301\n"), choice([0, 1])
        size, unit = choice([(len(word), "code points"), (len(word.encode()), "bytes"), (len(word.encode("utf-16-le")) // 2, "UTF-16 code units")])
        yield dict(claim=f"{json.dumps(word, ensure_ascii=choice([True, False]))} has {size + slip} {unit}", holds=not slip)
