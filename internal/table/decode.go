package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// plainLines unifies line ends and removes byte-order marks and old padding.
var plainLines = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "", "\x00", "", "\x1A", "")

var markup = regexp.MustCompile(`(?i)^\s*(<(\?xml|!doctype|html|table)|\[?\s*\{\s*"|%PDF-)`)

// decode returns a file's text as UTF-8 with Unix line ends.
func (t *Table) decode(content []byte) (string, error) {
	if name, charset := detectCharset(content); charset != nil {
		var err error
		if content, err = charset.NewDecoder().Bytes(content); err != nil {
			return "", fmt.Errorf("reading the file as %s: %w", name, err)
		}
		t.notef("Read the text as %s.", name)
	}
	text := plainLines.Replace(string(content))
	start, controls := text[:min(len(text), 4096)], 0
	for _, r := range start {
		if r < ' ' && !strings.ContainsRune("\t\n\f\v\x1B", r) {
			controls++
		}
	}
	if controls > 1+len(start)/50 || markup.MatchString(start) {
		return "", errors.New("the file is neither delimited text nor an xlsx workbook: save as xlsx or CSV")
	}
	return text, nil
}

// detectCharset returns a nil encoding for UTF-8.
func detectCharset(content []byte) (string, encoding.Encoding) {
	startsWith := func(mark string) bool { return bytes.HasPrefix(content, []byte(mark)) }
	// In UTF-16 every digit and delimiter has a zero byte, always on the same side.
	start := content[:min(len(content), 4096)]
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	zerosAt := func(side int) bool { return zeros[side] > len(start)/8 && zeros[side] > 4*zeros[1-side] }
	switch {
	case startsWith("\xFF\xFE\x00\x00"), startsWith("\x00\x00\xFE\xFF"):
		return "UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case startsWith("\xFF\xFE"), startsWith("\xFE\xFF"), zerosAt(1):
		return "UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case zerosAt(0):
		return "UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case utf8.Valid(content):
		return "UTF-8", nil
	case startsWith("\xEF\xBB\xBF"):
		return "UTF-8, replacing bytes that are not valid", unicode.UTF8
	}
	return "Windows-1252", charmap.Windows1252
}
