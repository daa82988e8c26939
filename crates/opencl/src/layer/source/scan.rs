//! As much of C's preprocessor as it takes to find the directives of a source and the names in it.

/// The source with its continued lines joined and a space for each comment, so that each directive is one line.
pub(super) fn without_comments(source: &[u8]) -> Vec<u8> {
    let (mut joined, mut rest) =
        (Vec::with_capacity(source.len()), source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source));
    loop {
        rest = match rest {
            [b'\\', b'\n', after @ ..] | [b'\\', b'\r', b'\n', after @ ..] => after,
            [byte, after @ ..] => {
                joined.push(*byte);
                after
            }
            [] => break,
        };
    }
    let (mut plain, mut rest) = (Vec::with_capacity(joined.len()), &joined[..]);
    while let [first, after @ ..] = rest {
        let (len, is_comment) = match (first, after) {
            (b'/', [b'/', ..]) => (rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()), true),
            (b'/', [b'*', inside @ ..]) => {
                (inside.windows(2).position(|end| end == b"*/").map_or(rest.len(), |at| at + 4), true)
            }
            (b'"' | b'\'', _) => (literal_len(rest), false),
            _ => (1, false),
        };
        plain.extend(if is_comment { b" " } else { &rest[..len] });
        rest = &rest[len..];
    }
    plain
}

/// The length of the literal that starts `text`. One that is not closed ends with its line.
fn literal_len(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != b'\n' {
        if text[at] == text[0] {
            return at + 1;
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at.min(text.len())
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The name of the directive on a line, and what follows it.
pub(super) fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    let (name, operands) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
    Some((name, operands.trim()))
}

pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c)).filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_literals_stay() {
        let source = b"#if a /* x\ny */ && \\\r\nb // it's\n\"/*\\\"//\" '\"' /**/c /* open";
        assert_eq!(without_comments(source), b"#if a   && b  \n\"/*\\\"//\" '\"'  c  ");
    }

    #[test]
    fn directives_may_be_spaced_or_not() {
        assert_eq!(directive(" # include<a.h> \r"), Some(("include", "<a.h>")));
        assert_eq!(names("defined(__A)>1e5+b2").collect::<Vec<_>>(), ["defined", "__A", "b2"]);
    }
}
