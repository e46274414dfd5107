"""Plain solutions to the built-in problems, which share nothing with their rules.

`solutions.py NUMBER [MISTAKE]` reads standard input. A mistake is one that people really make.
"""

import heapq
import sys
from collections import deque

SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def bfs(starts, successors):
    """The distance to every state."""
    distance = dict.fromkeys(starts, 0)
    queue = deque(distance)
    while queue:
        state = queue.popleft()
        for after in successors(state):
            if after not in distance:
                distance[after] = distance[state] + 1
                queue.append(after)
    return distance


def around(grid, r, c):
    for dr, dc in SIDES:
        if 0 <= r + dr < len(grid) and 0 <= c + dc < len(grid[0]):
            yield r + dr, c + dc


def cells(grid, wanted):
    return [(r, c) for r, row in enumerate(grid) for c, it in enumerate(row) if it == wanted]


def numbers(read):
    return [int(word) for word in read().split()]


def maze(read, slip):
    h, w = numbers(read)
    grid = [read() for _ in range(h)]
    if slip == "recursion":
        best = {}

        def visit(at, steps):
            best[at] = steps
            for r, c in around(grid, *at):
                if grid[r][c] == "1" and steps + 1 < best.get((r, c), 10**9):
                    visit((r, c), steps + 1)

        visit((0, 0), 1)
        return best[h - 1, w - 1]
    steps = bfs([(0, 0)], lambda at: [(r, c) for r, c in around(grid, *at) if grid[r][c] == "1"])
    if slip == "exchanged":
        h, w = w, h
    return steps.get((h - 1, w - 1), 0) + 1


def tomatoes(read, slip):
    _, h, *layers = numbers(read)
    box = [[numbers(read) for _ in range(h)] for _ in range(layers[0] if layers else 1)]
    queue = deque((z, r, c) for z, layer in enumerate(box) for r, c in cells(layer, 1))
    if slip == "first-only":
        queue = deque(list(queue)[:1])
    if slip == "pop-front":
        queue = list(queue)
    while queue:
        z, r, c = queue.pop(0) if slip == "pop-front" else queue.popleft()
        near = [(z, *at) for at in around(box[z], r, c)]
        near += [
            (to, r, c) for to in (z - 1, z + 1) if -(slip == "negative-index") <= to < len(box)
        ]
        for z2, r2, c2 in near:
            if box[z2][r2][c2] == 0:
                box[z2][r2][c2] = box[z][r][c] + 1
                queue.append((z2, r2, c2))
    days = [day for layer in box for row in layer for day in row]
    return -1 if 0 in days and slip != "never-unripe" else max(days) - 1


def broken_walls(read, slip):
    h, w, *most = numbers(read)
    grid = [read() for _ in range(h)]
    queue, seen = deque([(0, 0, 0, 1)]), {(0, 0, 0)}
    while queue:
        r, c, broken, steps = queue.popleft()
        if (r, c) == (h - 1, w - 1) and not (slip == "one-cell" and steps == 1):
            return steps
        for r2, c2 in around(grid, r, c):
            now = broken + int(grid[r2][c2])
            key = (r2, c2, 0 if slip == "one-flag" else now)
            if now <= (most[0] if most else 1) and key not in seen:
                seen.add(key)
                queue.append((r2, c2, now, steps + 1))
    return -1


def walk(read, slip, double_costs=1):
    """The ends, and for each place its time, its number of ways and where the last came from."""
    start, goal = numbers(read)
    size = 100_000 if slip == "array-size" else 100_001
    time, ways, before = [10**9] * size, [0] * size, [None] * size
    time[start], ways[start], queue = 0, 1, deque([start])
    while queue and time[queue[0]] <= time[goal]:
        x = queue.popleft()
        moves = [(2 * x, double_costs), (x + 1, 1), (x - 1, 1)]
        for to, cost in dict(moves).items() if slip == "same-target" else moves:
            if 0 <= to < size and time[x] + cost < time[to]:
                if slip == "first-visit" and time[to] < 10**9:
                    continue
                time[to], ways[to], before[to] = time[x] + cost, 0, x
                queue.append(to) if cost or slip == "first-visit" else queue.appendleft(to)
            if 0 <= to < size and time[x] + cost == time[to]:
                ways[to] += ways[x]
    return goal, time[goal], ways[goal], before


def positions(read, slip):
    at, time, _, before = walk(read, slip)
    path = [at]
    while before[path[-1]] is not None:
        path.append(before[path[-1]])
    return f"{time}\n" + " ".join(map(str, path if slip == "backwards" else path[::-1]))


def keys_and_doors(read, slip):
    grid = [read() for _ in range(numbers(read)[0])]

    def successors(state):
        for r, c in around(grid, *state[:2]):
            here, keys = grid[r][c], state[2]
            if here in "abcdef":
                bit = 1 << "abcdef".index(here)
                yield r, c, (keys + bit) % 64 if slip == "add-key" else keys | bit
            elif here in ".01" or (here != "#" and keys >> "ABCDEF".index(here) & 1):
                yield r, c, keys

    steps = bfs([(*cells(grid, "0")[0], 0)], successors)
    exits = cells(grid, "1")[: 1 if slip == "one-exit" else None]
    return min((n for (r, c, _), n in steps.items() if (r, c) in exits), default=-1)


def marbles(read, slip):
    grid = [read() for _ in range(numbers(read)[0])]
    hole = cells(grid, "O")[0]

    def roll(at, dr, dc):
        far = 0
        while at != hole and grid[at[0] + dr][at[1] + dc] != "#":
            at, far = (at[0] + dr, at[1] + dc), far + 1
        return at, far

    def successors(state):
        for dr, dc in SIDES if state[0] != hole else []:
            (red, red_far), (blue, blue_far) = (roll(at, dr, dc) for at in state)
            if blue == hole and not (slip == "both-drop" and red == hole):
                continue
            if red == blue != hole:
                back = (red[0] - dr, red[1] - dc)
                red, blue = (back, blue) if red_far > blue_far else (red, back)
            yield red, blue

    tilts = bfs([(cells(grid, "R")[0], cells(grid, "B")[0])], successors)
    most = 9 if slip == "nine-tilts" else 10
    return min((n for (red, _), n in tilts.items() if red == hole and n <= most), default=-1)


def fire(read, slip):
    h, w = numbers(read)
    grid = [read() for _ in range(h)]

    def free(at):
        return [(r, c) for r, c in around(grid, *at) if grid[r][c] != "#"]

    burns, runs = bfs(cells(grid, "F"), free), bfs(cells(grid, "J"), free)
    never = -1 if slip == "no-fire" else 10**9
    edge = [at for at in runs if at[0] in (0, h - 1) or at[1] in (0, w - 1)]
    safe = [runs[at] + 1 for at in edge if runs[at] < burns.get(at, never) + (slip == "tie")]
    return min(safe, default="IMPOSSIBLE")


def mirrors(read, slip):
    grid = [read() for _ in range(numbers(read)[1])]

    def in_sight(at):
        for dr, dc in SIDES:
            r, c = at[0] + dr, at[1] + dc
            while 0 <= r < len(grid) and 0 <= c < len(grid[0]) and grid[r][c] != "*":
                yield r, c
                r, c = r + dr, c + dc

    start, goal = cells(grid, "C")
    return bfs([start], in_sight)[goal] - 1


SLIDES = {}


def eight_puzzle(read, slip):
    def successors(board):
        gap = board.index("0")
        for r, c in around(["..."] * 3, *divmod(gap, 3)):
            tile = board[3 * r + c]
            yield board.translate({48: tile, ord(tile): "0"})

    SLIDES.update(SLIDES or bfs(["123456780"], successors))
    return SLIDES.get("".join("".join(read().split()) for _ in range(3)), -1)


def prime_path(read, slip):
    primes = {str(n) for n in range(1001, 10_000, 2) if all(n % d for d in range(3, 100, 2))}

    def successors(n):
        return primes & {n[:i] + digit + n[i + 1 :] for i in range(4) for digit in "0123456789"}

    pairs = [read().split() for _ in range(int(read()))]
    return "\n".join(str(bfs([a], successors).get(b, "Impossible")) for a, b in pairs)


def knight(read, slip):
    jumps = [(a, b) for a in (-2, -1, 1, 2) for b in (-2, -1, 1, 2) if abs(a) != abs(b)]
    answers, moves = [], {}
    for _ in range(int(read())):
        side, start, goal = int(read()), tuple(numbers(read)), tuple(numbers(read))
        moves = {**moves, start: 0} if slip == "kept-state" else {start: 0}
        queue = deque([start])
        while queue and goal not in moves:
            r, c = queue.popleft()
            for to in [(r + a, c + b) for a, b in jumps]:
                if min(to) >= 0 and max(to) < side + (slip == "off-board") and to not in moves:
                    moves[to] = moves[r, c] + 1
                    queue.append(to)
        answers.append(moves.get(goal, 0))
    return "\n".join(map(str, answers))


def cleaning(read, slip):
    answers = []
    while (h := numbers(read)[1]) > 0:
        grid = [read() for _ in range(h)]

        def free(at, grid=grid):
            return [(r, c) for r, c in around(grid, *at) if grid[r][c] != "x"]

        stops = cells(grid, "o") + cells(grid, "*")
        far = [bfs([stop], free) for stop in stops]
        tours = {(0, frozenset([0])): 0}
        for _ in stops[1:]:
            longer = {}
            for (last, done), steps in tours.items():
                for to in set(range(len(stops))) - done:
                    total = steps + far[last].get(stops[to], 10**9)
                    longer[to, done | {to}] = min(total, longer.get((to, done | {to}), total))
            tours = (
                dict([min(longer.items(), key=lambda it: it[1])]) if slip == "greedy" else longer
            )
        answers.append(min(tours.values()) if min(tours.values()) < 10**9 else -1)
    return "\n".join(map(str, answers))


def shortest_paths(read, slip):
    (n, m), source = numbers(read), int(read())
    out = [{} for _ in range(n + 1)]
    for u, v, weight in (numbers(read) for _ in range(m)):
        out[u][v] = weight if slip == "last-edge" else min(weight, out[u].get(v, weight))
    best, heap = {}, [(0, source)]
    while heap:
        cost, u = heapq.heappop(heap)
        if u not in best:
            best[u] = cost
            for v, weight in out[u].items():
                heapq.heappush(heap, (cost + weight, v))
    return "\n".join(str(best.get(v, "INF")) for v in range(1, n + 1))


def robot(read, slip):
    h, w = numbers(read)
    floor = [numbers(read) for _ in range(h)]
    start, goal = (tuple(part - 1 for part in numbers(read)) for _ in range(2))
    commands, queue = {start: 0}, deque([start])
    while queue:
        r, c, way = pose = queue.popleft()
        dr, dc = [(0, 1), (0, -1), (1, 0), (-1, 0)][way]
        after = [(r, c, turned) for turned in ((2, 3) if way < 2 else (0, 1))]
        for r2, c2 in [(r + k * dr, c + k * dc) for k in (1, 2, 3)]:
            if not (0 <= r2 < h and 0 <= c2 < w) or (
                slip == "stride" and (r2, c2, way) in commands
            ):
                break
            if not floor[r2][c2]:
                after.append((r2, c2, way))
            elif slip != "jump":
                break
        for to in after:
            if to not in commands:
                commands[to] = commands[pose] + 1
                queue.append(to)
        if slip == "half-turn" and (r, c, way ^ 1) not in commands:
            commands[r, c, way ^ 1] = commands[pose] + 2
            queue.append((r, c, way ^ 1))
    return commands[goal]


def distance_map(read, slip):
    grid = [numbers(read) for _ in range(numbers(read)[0])]
    (target,) = cells(grid, 2)
    far = bfs([target], lambda at: [(r, c) for r, c in around(grid, *at) if grid[r][c]])
    cut_off = 0 if slip == "zero-for-unreached" else -1
    wall = -1 if slip == "minus-for-wall" else 0
    return "\n".join(
        " ".join(str(far.get((r, c), cut_off if it else wall)) for c, it in enumerate(row))
        for r, row in enumerate(grid)
    )


def dslr(read, slip):
    """It tries R first, so its words are often not those of the rules."""
    answers = []
    for _ in range(int(read())):
        start, goal = numbers(read)
        words, queue = {start: ""}, deque([start])
        while not words.get(goal):
            n = queue.popleft()
            text = str(n) if slip == "no-zeros" else f"{n:04}"
            after = [int(text[-1] + text[:-1]), int(text[1:] + text[0]), n - 1, 2 * n]
            for letter, to in zip("RLSD", after, strict=True):
                if to % 10_000 not in words:
                    words[to % 10_000] = words[n] + letter
                    queue.append(to % 10_000)
        answers.append(words[goal])
    return "\n".join(answers)


SOLUTIONS = {
    "1194": keys_and_doors,
    "1525": eight_puzzle,
    "1697": lambda read, slip: walk(read, slip)[1],
    "1726": robot,
    "1753": shortest_paths,
    "1963": prime_path,
    "2178": maze,
    "2206": broken_walls,
    "4179": fire,
    "4991": cleaning,
    "6087": mirrors,
    "7562": knight,
    "7569": tomatoes,
    "7576": tomatoes,
    "9019": dslr,
    "12851": lambda read, slip: "{}\n{}".format(*walk(read, slip)[1:3]),
    "13460": marbles,
    "13549": lambda read, slip: walk(read, slip, double_costs=0)[1],
    "13913": positions,
    "14442": broken_walls,
    "14940": distance_map,
}


def solve(number, text, slip=None):
    """It reads by lines, as many people's programs do."""
    return str(SOLUTIONS[number](iter(text.splitlines()).__next__, slip))


if __name__ == "__main__":
    print(solve(sys.argv[1], sys.stdin.read(), *sys.argv[2:]))
