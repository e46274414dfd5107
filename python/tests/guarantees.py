"""What each built-in problem's statement promises of its input. None of this reads the rules.

Each check takes a function that gives the next line, and fails an assertion if a promise is broken.
"""

from solutions import around, bfs, cells


def within(read, *ranges):
    """The numbers on the next line, which has one for each range."""
    values = [int(word) for word in read().split(" ")]
    assert all(low <= it <= high for it, (low, high) in zip(values, ranges, strict=True)), values
    return values


def table(read, rows, cols, low, high):
    return [within(read, *[(low, high)] * cols) for _ in range(rows)]


def picture(read, rows, cols, symbols):
    lines = [read() for _ in range(rows)]
    assert all(len(line) == cols and set(line) <= set(symbols) for line in lines)
    return lines


def joined(grid, start, goal, wall):
    return goal in bfs(
        [start], lambda at: [(r, c) for r, c in around(grid, *at) if grid[r][c] != wall]
    )


def keys_and_doors(read):
    maze = picture(read, *within(read, (1, 50), (1, 50)), ".#abcdefABCDEF01")
    assert len(cells(maze, "0")) == 1
    assert cells(maze, "1")


def eight_puzzle(read):
    assert sorted(tile for row in table(read, 3, 3, 0, 8) for tile in row) == list(range(9))


def two_places(read):
    within(read, (0, 100_000), (0, 100_000))


def robot(read):
    h, w = within(read, (1, 100), (1, 100))
    floor = table(read, h, w, 0, 1)
    poses = [within(read, (1, h), (1, w), (1, 4)) for _ in range(2)]
    start, goal = [(r - 1, c - 1) for r, c, _ in poses]
    assert floor[start[0]][start[1]] == 0
    assert joined(floor, start, goal, 1)


def shortest_paths(read):
    n, m = within(read, (1, 20_000), (1, 300_000))
    within(read, (1, n))
    for _ in range(m):
        u, v, _ = within(read, (1, n), (1, n), (1, 10))
        assert u != v


def prime_path(read):
    for _ in range(int(read())):
        for number in within(read, (1000, 9999), (1000, 9999)):
            assert all(number % divisor for divisor in range(2, 100))


def maze(read):
    h, w = within(read, (2, 100), (2, 100))
    grid = picture(read, h, w, "01")
    assert grid[0][0] == "1"
    assert joined(grid, (0, 0), (h - 1, w - 1), "0")


def broken_walls(read, *most):
    h, w, *_ = within(read, (1, 1000), (1, 1000), *most)
    grid = picture(read, h, w, "01")
    assert grid[0][0] == grid[-1][-1] == "0"


def fire(read):
    assert len(cells(picture(read, *within(read, (1, 1000), (1, 1000)), ".#FJ"), "J")) == 1


def cleaning(read):
    while (size := within(read, (0, 20), (0, 20))) != [0, 0]:
        room = picture(read, size[1], size[0], ".x*o")
        assert len(cells(room, "o")) == 1
        assert len(cells(room, "*")) <= 10


def mirrors(read):
    w, h = within(read, (1, 100), (1, 100))
    room = picture(read, h, w, ".*C")
    start, goal = cells(room, "C")
    assert joined(room, start, goal, "*")


def knight(read):
    for _ in range(int(read())):
        (side,) = within(read, (4, 300))
        table(read, 2, 2, 0, side - 1)


def tomatoes(read, side, *layers):
    w, h, *count = within(read, (2, side), (2, side), *layers)
    box = table(read, h * (count[0] if count else 1), w, -1, 1)
    assert max(map(max, box)) >= 0


def dslr(read):
    for _ in range(int(read())):
        start, goal = within(read, (0, 9999), (0, 9999))
        assert start != goal


def marbles(read):
    board = picture(read, *within(read, (3, 10), (3, 10)), ".#RBO")
    assert set(board[0] + board[-1]) | {row[side] for row in board for side in (0, -1)} == {"#"}
    assert all(len(cells(board, piece)) == 1 for piece in "RBO")


def distance_map(read):
    assert len(cells(table(read, *within(read, (2, 1000), (2, 1000)), 0, 2), 2)) == 1


# Each problem's check, and the first line of its largest input if the statement's bounds fix that.
GUARANTEES = {
    "1194": (keys_and_doors, "50 50"),
    "1525": (eight_puzzle, None),
    "1697": (two_places, None),
    "1726": (robot, "100 100"),
    "1753": (shortest_paths, "20000 300000"),
    "1963": (prime_path, None),
    "2178": (maze, "100 100"),
    "2206": (broken_walls, "1000 1000"),
    "4179": (fire, "1000 1000"),
    "4991": (cleaning, "20 20"),
    "6087": (mirrors, "100 100"),
    "7562": (knight, None),
    "7569": (lambda read: tomatoes(read, 100, (1, 100)), "100 100 100"),
    "7576": (lambda read: tomatoes(read, 1000), "1000 1000"),
    "9019": (dslr, None),
    "12851": (two_places, None),
    "13460": (marbles, "10 10"),
    "13549": (two_places, None),
    "13913": (two_places, None),
    "14442": (lambda read: broken_walls(read, (1, 10)), "1000 1000 10"),
    "14940": (distance_map, "1000 1000"),
}


def check(number, text):
    lines = iter(text.splitlines())
    GUARANTEES[number][0](lines.__next__)
    assert next(lines, None) is None
