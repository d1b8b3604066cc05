# Prints how often each word occurs.
{ for (i = 1; i <= NF; i++) counts[$i]++ }
END { for (word in counts) print counts[word], word }
