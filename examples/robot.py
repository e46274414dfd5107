"""A solution of Baekjoon 1726 with a common mistake."""

from collections import deque

# East, west, south and north, as the statement numbers them from 1.
STEPS = [(0, 1), (0, -1), (1, 0), (-1, 0)]
TURNS = [(2, 3), (2, 3), (0, 1), (0, 1)]

rows, cols = map(int, input().split())
floor = [input().split() for _ in range(rows)]
start, goal = (tuple(int(word) - 1 for word in input().split()) for _ in range(2))

distance = {start: 0}
queue = deque([start])
while queue:
    row, col, heading = pose = queue.popleft()
    poses = [(row, col, turned) for turned in TURNS[heading]]
    for cells in 1, 2, 3:
        r, c = row + STEPS[heading][0] * cells, col + STEPS[heading][1] * cells
        if 0 <= r < rows and 0 <= c < cols and floor[r][c] == "0":
            poses.append((r, c, heading))
    for reached in poses:
        if reached not in distance:
            distance[reached] = distance[pose] + 1
            queue.append(reached)
print(distance[goal])
