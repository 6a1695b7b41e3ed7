"""Seeds `random` before a program starts, and keeps the program from seeding it by the clock."""

import os
import random

# A program's own seed counts as a constant below this, and as a reading of the clock above it.
LEAST_CLOCK = 100000000
SEED = int(os.environ["JUDGE_SEED"])

# Python 2 loads this too, so the types are in comments.
seed_generator = random.Random.seed
chance = random.Random(SEED)


def seed(generator, a=None, *more, **named):
    # type: (random.Random, object, int, int) -> None
    if a is None:
        a = chance.getrandbits(64)
    elif not isinstance(a, (str, bytes)) and not (isinstance(a, int) and a < LEAST_CLOCK):
        a = SEED
    seed_generator(generator, a, *more, **named)


def seed_shared(a=None, *more, **named):
    # type: (object, int, int) -> None
    if a is not None:
        seed(shared, a, *more, **named)


shared = random.random.__self__  # type: ignore[attr-defined]
random.seed(SEED)
setattr(random.Random, "seed", seed)  # noqa: B010
setattr(random, "seed", seed_shared)  # noqa: B010
