/** The notation that `checkArithmetic` reads, for a model that translates prose into it. */
export const ARITHMETIC_SYNTAX = `One statement of at most 2,000 characters, with no variables or words, evaluated exactly (0.1 + 0.2 == 0.3 holds, and 7 / 2 is 3.5).
- Numbers: 1500, 0.15, 1.5e9, 0xFF, pi, e. No thousands separators. Put spaces around operators and after commas. Write a percentage as a decimal.
- Operators: + - * / ^ (power), % (remainder, with a space on each side and no negative operand), and brackets.
- Functions: abs (or math::abs), min, max, sum, mean, median, floor, ceil, trunc, round(x) and round(x, places) (not of an exact half: write floor(x + 0.5)), sqrt, cbrt, root(x, n), exp, ln, log2, log10, factorial, gcd, lcm.
- Comparisons: == != < <= > >=, joined by && and ||, and negated by !(...). "a ≈ 3.14" says that a rounds to 3.14; for any other tolerance write abs(a - b) <= t.
- A number may carry a unit, which is converted exactly: bits, bytes, kB, MB, GB, TB (powers of 1,000), KiB, MiB, GiB, TiB; ns, ms, s, min, h, days, weeks; mm, cm, m, km, inches, ft, mi; mg, g, kg, oz, lb; and rates such as 100 MB/s. Both sides must then have the same dimension. Write any other conversion as plain numbers.`;
