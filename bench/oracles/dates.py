import calendar
from datetime import date, datetime, timedelta, timezone
from random import choice, randint
from zoneinfo import ZoneInfo

ZONES = """America/New_York America/Los_Angeles America/Sao_Paulo America/St_Johns Europe/London Europe/Berlin
Asia/Kolkata Asia/Kathmandu Asia/Tokyo Australia/Sydney Australia/Lord_Howe Pacific/Auckland Africa/Cairo""".split()


def written(day):
    return day.strftime(choice(["%Y-%m-%d", "%Y-%m-%d", "%B %d, %Y", "%d %b %Y"]))


def cases(_):
    while True:
        day = date(1600, 1, 1) + timedelta(randint(0, 290_000))
        slip, span = choice([0, 0, 1, -1]), randint(2, 5000)
        holds, later = slip == 0, day + timedelta(span)
        yield dict(claim=f"{written(day)} is a {day + timedelta(slip):%A}", holds=holds)
        yield dict(claim=f"{written(day)} + {span + slip} days = {written(later)}", holds=holds)
        yield dict(claim=f"there are {span + slip} days between {written(day)} and {written(later)}", holds=holds)
        yield dict(claim=f"{day} is in ISO week {day.isocalendar().week + slip}", holds=holds)
        yield dict(claim=f"{day:%B %Y} has {calendar.monthrange(day.year, day.month)[1] + slip} days", holds=holds)
        seconds = randint(0, 2**32)
        yield dict(claim=f"epoch {seconds} is {datetime.fromtimestamp(seconds + slip, timezone.utc).isoformat()}", holds=holds)
        for _ in range(3):
            # Most are on a Sunday night in a month when clocks change.
            local = datetime(randint(1990, 2030), choice([3, 3, 4, 7, 10, 11]), randint(1, 28), randint(0, 3), choice([0, 30]))
            local += timedelta(6 - local.weekday())
            here, there = ZoneInfo(choice(ZONES)), ZoneInfo(choice(ZONES))
            instant = local.replace(tzinfo=here).astimezone(timezone.utc)
            stated = (instant + timedelta(hours=slip)).astimezone(there)
            exists = instant.astimezone(here).replace(tzinfo=None) == local
            readings = {local.replace(tzinfo=here, fold=fold).timestamp() == stated.timestamp() for fold in (0, 1)}
            truth = readings.pop() if exists and len(readings) == 1 else None
            yield dict(claim=f"{local:%Y-%m-%d %H:%M} {here} is {stated.isoformat()}", holds=truth)
