package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/lex"
)

// outline lists each element's name, line, attribute "id" and text, as the library alone reads them.
func outline(data []byte) (string, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	var out strings.Builder
	var text []byte
	for leaf := false; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		} else if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			id := ""
			for _, a := range token.Attr {
				if strings.EqualFold(a.Name.Local, "id") {
					id = a.Value
					break
				}
			}
			line, _ := decoder.InputPos()
			fmt.Fprintf(&out, "(%s %d %q", strings.ToLower(token.Name.Local[strings.IndexByte(token.Name.Local, ':')+1:]), line, id)
			leaf, text = true, nil
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if leaf {
				fmt.Fprintf(&out, "%q", bytes.TrimSpace(text))
			}
			out.WriteString(")")
			leaf = false
		}
	}
}

func show(elements []*Element) (out string) {
	for _, e := range elements {
		out += fmt.Sprintf("(%s %d %q", e.Name, e.Line, e.Attribute("id"))
		if len(e.Children) == 0 {
			out += fmt.Sprintf("%q", e.Text())
		}
		out += show(e.Children) + ")"
	}
	return out
}

func FuzzParseAgreesWithTheLibrary(f *testing.F) {
	f.Add([]byte("<?xml version=\"1.0\"?>\r\n<!DOCTYPE a [<!ENTITY b \"c>\">]><A xid='1' ID=\"x=y\"\n><b id='&lt;'/> <c>1\r\n2<!-- 3 -->&#13;<![CDATA[<4>]]></c ></A>"))
	f.Add([]byte("<n:a n:id = 'q'>\n<b id=\"\" />\n<b>é\r</b></n:a>"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := lex.New("", data, lex.Syntax{})
		got := show(parse(s, data))
		want, err := outline(data)
		if err == nil && s.Err() == nil && got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if err == nil && s.Err() != nil && !strings.Contains(s.Err().Error(), "UTF-8") && !strings.Contains(s.Err().Error(), "limit") {
			t.Error(s.Err())
		}
	})
}
