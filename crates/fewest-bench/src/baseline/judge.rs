//! An accepted solution of Baekjoon 9019.

/// A search for each pair, which stops when it first sees the goal.
pub fn dslr() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut numbers = text.split_ascii_whitespace().map(|word| word.parse::<usize>().unwrap());
    let mut scan = || numbers.next().unwrap();
    let mut out = Vec::new();
    let (mut parent, mut letter, mut queue) = ([0u16; 10_000], [0u8; 10_000], [0u16; 10_000]);
    for _ in 0..scan() {
        let (start, goal) = (scan(), scan());
        letter.fill(0);
        (letter[start], queue[0]) = (b'.', start as u16);
        let (mut head, mut tail) = (0, 1);
        while letter[goal] == 0 {
            let n = u32::from(queue[head]);
            head += 1;
            let moves = [
                (n * 2 % 10_000, b'D'),
                ((n + 9_999) % 10_000, b'S'),
                (n % 1000 * 10 + n / 1000, b'L'),
                (n % 10 * 1000 + n / 10, b'R'),
            ];
            for (next, name) in moves {
                if letter[next as usize] == 0 {
                    (letter[next as usize], parent[next as usize], queue[tail]) =
                        (name, n as u16, next as u16);
                    tail += 1;
                }
            }
        }
        let (word, mut at) = (out.len(), goal);
        while at != start {
            out.push(letter[at]);
            at = parent[at].into();
        }
        out[word..].reverse();
        out.push(b'\n');
    }
    print!("{}", String::from_utf8_lossy(&out));
}
