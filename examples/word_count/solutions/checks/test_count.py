import pytest

WORDS = ["apple", "birch", "cedar", "daisy", "elm", "fern", "gorse"]


@pytest.fixture
def ranked(rng):
    counts = {word: int(rng.integers(1, 5)) for word in WORDS}
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


@pytest.fixture
def text(rng, ranked):
    return " ".join(rng.permutation([word for word, count in ranked for _ in range(count)]))


def test_commonest(run, ranked, text):
    """It asks how many, and prints the commonest words"""
    done = run("story.txt", stdin="3\n", files={"story.txt": text})
    assert done.stdout == "How many words? " + "".join(f"{word} {count}\n" for word, count in ranked[:3])


def test_table(run, ranked, text):
    """It writes every word to counts.csv"""
    done = run("story.txt", stdin="1\n", files={"story.txt": text})
    assert done.files["counts.csv"] == "".join(f"{word},{count}\n" for word, count in ranked)


def test_capitals(run):
    """Capitals make no difference"""
    done = run("story.txt", stdin="2\n", files={"story.txt": "The cat saw the dog.\nTHE cat ran."})
    assert done.stdout == "How many words? the 3\ncat 2\n"


def test_no_file(run):
    """A missing file is reported"""
    done = run("lost.txt")
    assert (done.exit_code, done.stderr) == (1, "No such file: lost.txt\n")
