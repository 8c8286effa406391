"""Update rules, one family a file, each with its pseudocode."""
