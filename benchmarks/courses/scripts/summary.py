import sys

places = int(sys.argv[1])
numbers = sorted(float(line) for line in sys.stdin)
print(f"count {len(numbers)}")
print(f"mean {sum(numbers) / len(numbers):.{places}f}")
print(f"range {numbers[-1] - numbers[0]:.{places}f}")
