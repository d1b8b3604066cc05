# Reads a line for each round, and prints "ESTIMATE LOW HIGH", with a 95% confidence interval.
# A line "A BASE" gives A - BASE. A line "A BASE B" gives (A - BASE) / (B - BASE).
#
# A difference is taken within its round, which cancels the machine's drift. The estimate is the mean
# of the differences less the highest and the lowest tenth, where other work on the machine shows.
# The interval is a bootstrap's: the rounds are drawn again at random, and the estimates' middle 95%
# is kept. A ratio has no bounds while its divisor may be zero, and then all three are "unknown".
BEGIN {
	DRAWS = 1000
	LEAST_ROUNDS = 10
}

function sort(values, count,    gap, i, j, value) {
	for (gap = int(count / 2); gap; gap = int(gap / 2))
		for (i = gap + 1; i <= count; i++) {
			value = values[i]
			for (j = i; j > gap && values[j - gap] > value; j -= gap)
				values[j] = values[j - gap]
			values[j] = value
		}
}

function trimmed_mean(differences,    i, cut, sum, values) {
	for (i = 1; i <= NR; i++)
		values[i] = differences[drawn[i]]
	sort(values, NR)
	cut = int(NR / 10)
	for (i = cut + 1; i <= NR - cut; i++)
		sum += values[i]
	return sum / (NR - 2 * cut)
}

function estimate(    divisor) {
	divisor = is_ratio ? trimmed_mean(divisors) : 1
	if (divisor > 0)
		return trimmed_mean(dividends) / divisor
	unbounded++
	return 1e99
}

{
	is_ratio = NF > 2
	dividends[NR] = $1 - $2
	divisors[NR] = $3 - $2
	drawn[NR] = NR
}

END {
	middle = NR ? estimate() : "unknown"
	srand(1)
	for (draw = 1; NR >= LEAST_ROUNDS && draw <= DRAWS; draw++) {
		for (i = 1; i <= NR; i++)
			drawn[i] = int(rand() * NR) % NR + 1
		estimates[draw] = estimate()
	}
	if (middle == 1e99 || unbounded >= DRAWS * 0.025) {
		print "unknown unknown unknown"
	} else if (NR < LEAST_ROUNDS) {
		print middle, "unknown unknown"
	} else {
		sort(estimates, DRAWS)
		print middle, estimates[DRAWS * 0.025], estimates[DRAWS * 0.975 + 1]
	}
}
