"""Prints seeded claims with their answers, one JSON object to a line: cases.py ENGINE COUNT.

A row with no "holds" has no right verdict, and must get none.
"""

import importlib
import itertools
import json
import random
import sys

sys.dont_write_bytecode = True
random.seed(21)
count = int(sys.argv[2])
for row in itertools.islice(importlib.import_module(sys.argv[1]).cases(count), count):
    print(json.dumps({key: value for key, value in row.items() if value is not None}))
