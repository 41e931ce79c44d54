import csv
import sys


def main(name):
    try:
        with open(name) as story:
            words = story.read().lower().split()
    except FileNotFoundError:
        print("No such file:", name, file=sys.stderr)
        return 1
    rows = [(word, words.count(word)) for word in sorted(set(words))]
    rows.sort(key=lambda row: row[1], reverse=True)
    wanted = int(input("How many words? "))
    for row in rows[:wanted]:
        print(*row)
    with open("counts.csv", "w", newline="") as table:
        csv.writer(table).writerows(rows)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
