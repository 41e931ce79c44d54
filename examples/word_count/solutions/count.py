import sys
from pathlib import Path

path = Path(sys.argv[1])
if not path.exists():
    sys.exit(f"No such file: {path}")

counts = {}
for word in path.read_text().lower().split():
    counts[word] = counts.get(word, 0) + 1
ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))

for word, count in ranked[: int(input("How many words? "))]:
    print(word, count)
Path("counts.csv").write_text("".join(f"{word},{count}\n" for word, count in ranked))
