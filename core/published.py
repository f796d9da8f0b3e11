"""Published counts to compare results with. No code that counts may read them."""

SOURCE = "OEIS A274171, CC BY-SA 4.0"
NORMALIZED_SEEDS = dict(enumerate([1, 0, 0, 2, 8, 128, 171200, 7447587840, 5056994653507584], 1))
