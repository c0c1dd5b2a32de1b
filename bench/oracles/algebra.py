"""A polynomial of degree under 5 is settled by its values at 5 points, and its remainders by one period."""

from random import choice, randint


def cases(_):
    while True:
        a, b, c, slip = randint(1, 9), randint(1, 9), randint(1, 9), choice([0, 0, 1])
        middle = c - a * b + slip
        holds = all((a * x + c) * (x - b) == a * x * x + middle * x - b * c for x in range(5))
        yield dict(claim=f"for all real x, ({a}x + {c})(x - {b}) = {a}x^2 + ({middle})x - {b * c}", holds=holds)
        yield dict(claim=f"for all real x, {a}x^2 + {c} >= {b}x", holds=b * b <= 4 * a * c)
        modulus = choice([2, 3])
        holds = all((a * n + b) % modulus == 0 for n in range(modulus))
        yield dict(claim=f"for all integers n, {a}n + {b} is divisible by {modulus}", holds=holds)
        holds = any((c - a * x) % b == 0 for x in range(b))
        yield dict(claim=f"there exist integers x, y such that {a}x + {b}y = {c}", holds=holds)
