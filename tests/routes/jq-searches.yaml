# Searches, also those that match empty text.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '{"text": " a1, b22 "}'}
      - transform:
          jq: >-
            .text | [gsub("^\\s*|\\s*$"; ""), gsub("(?<n>\\d+)"; "<\(.n)>"), gsub("A"; "x"; "i"),
            sub("\\d"; "-"; ""), [splits(", *")], index("b"), rindex("2"), 7 % -1, 7 % 4]
      - log: ${body}
      - log: done
