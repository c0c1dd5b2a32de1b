from fractions import Fraction
from math import isqrt
from random import choice, randint
from statistics import mean, median


def cases(_):
    while True:
        n, slip = randint(0, 10 ** randint(1, 9)), choice([0, 1])
        yield dict(claim=f"{n} is prime", holds=n > 1 and all(n % d for d in range(2, isqrt(n) + 1)))
        base, percent = 100 * randint(1, 99), randint(1, 98)
        sign, word = choice([(1, "increase"), (-1, "decrease")])
        yield dict(claim=f"from {base} to {base + sign * base * percent // 100} is a {percent + slip}% {word}", holds=not slip)
        values, average = [randint(-99, 99) for _ in range(randint(2, 7))], choice([mean, median])
        yield dict(claim=f"{average.__name__}({', '.join(map(str, values))}) = {average(map(Fraction, values)) + slip}", holds=not slip)
        mode, mask = randint(0, 511), randint(0, 511)
        yield dict(claim=f"{mode:#o} & ~{mask:#o} == {(mode & ~mask) + slip:#o}", holds=not slip)
        a, b = randint(1, 2000), randint(1, 2000)
        yield dict(claim=f"{a}Mi > {b}M", holds=a * 2**20 > b * 10**6)
        yield dict(claim=f"{n} in hex is {n + slip:#x}", holds=not slip)
