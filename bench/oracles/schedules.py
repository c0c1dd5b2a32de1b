"""Each field is made from the set of values that it stands for, so nothing here parses cron."""

from datetime import datetime, timedelta
from itertools import count
from random import choice, randint, sample


def field(low, high, steps=True):
    a, b = sorted(sample(range(low, high + 1), 2))
    step = randint(2, 7)
    forms = [("*", range(low, high + 1))] * 2 + [(f"{a}", [a]), (f"{a},{b}", [a, b]), (f"{a}-{b}", range(a, b + 1)), (f"{a}-{b}/{step}", range(a, b + 1, step))]
    return choice(forms + steps * [(f"*/{step}", range(low, high + 1, step))])


def cases(_):
    while True:
        texts, (minutes, hours, days, months, weekdays) = zip(field(0, 59), field(0, 23), field(1, 28, False), field(1, 12), field(0, 7, False))

        def fires_on(day):
            tests = [texts[2] == "*" or day.day in days, day.isoweekday() % 7 in [each % 7 for each in weekdays]]
            return day.month in months and (all(tests) if "*" in (texts[2], texts[4]) else any(tests))

        cron, start = " ".join(texts), datetime(2020, 1, 1) + timedelta(minutes=randint(0, 5_000_000))
        dates = filter(fires_on, (start + timedelta(n) for n in count()))
        run = next(time for day in dates for hour in hours for minute in minutes if (time := day.replace(hour=hour, minute=minute)) > start)
        for gap in (timedelta(0), timedelta(1), timedelta(minutes=choice([1, 60]))):
            time = run + gap
            yield dict(claim=f"{cron} fires at {time:%Y-%m-%d %H:%M}", holds=fires_on(time) and time.hour in hours and time.minute in minutes)
        slip = choice([0, 1])
        yield dict(claim=f"the next run of {cron} after {start:%Y-%m-%d %H:%M} is {run + timedelta(slip):%Y-%m-%d %H:%M}", holds=not slip)
