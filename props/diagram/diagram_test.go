package diagram_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/hearsay/hearsay/props/diagram"
)

func ExampleDiagram_Markdown() {
	d := diagram.Diagram{
		Title:   "oral/validity",
		Verdict: "Lieutenant 1 retreats, against a loyal commander's order.",
		Lanes:   []diagram.Lane{{Name: "commander"}, {Name: "1"}, {Name: "2", Traitor: true}},
		Events: []diagram.Event{
			{Round: 1, From: 0, To: 1, Label: "attack"},
			{Round: 1, From: 0, To: 2, Label: "attack"},
			{Round: 2, From: 2, To: 1, Label: "retreat", Kind: diagram.Forged},
			{Round: 2, From: 1, Label: "decides retreat", Kind: diagram.Decision},
		},
	}
	if err := d.Markdown(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// # oral/validity
	//
	// **Lieutenant 1 retreats, against a loyal commander's order.**
	//
	// ```mermaid
	// sequenceDiagram
	//     participant p0 as commander
	//     participant p1 as 1
	//     participant p2 as 2 (traitor)
	//     Note left of p0: round 1
	//     p0->>p1: attack
	//     p0->>p2: attack
	//     Note left of p0: round 2
	//     p2->>p1: forged: retreat
	//     Note over p1: decides retreat
	// ```
}

func write(t *testing.T, d diagram.Diagram, name string) string {
	t.Helper()
	var b strings.Builder
	if err := d.Write(&b, name); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTextStaysText(t *testing.T) {
	const name = "<script>a;b</script>\n```\n%%{x}"
	d := diagram.Diagram{
		Title: name, Verdict: name, Details: []string{name},
		Lanes:  []diagram.Lane{{Name: name}, {Name: "b"}},
		Events: []diagram.Event{{To: 1, Label: name}, {Kind: diagram.Crash, Label: name}},
	}
	md := write(t, d, "a.MD")
	_, mermaid, _ := strings.Cut(md, "```")
	if strings.Contains(md, "<script") || strings.Contains(mermaid, "%%") || strings.Count(md, "```") != 2 {
		t.Errorf("a name became syntax:\n%s", md)
	}
	page := write(t, d, "a.html")
	if strings.Contains(page, "<script") {
		t.Errorf("a name became HTML:\n%s", page)
	}
	var picture struct {
		Texts []string `xml:"text"`
	}
	_, svg, _ := strings.Cut(page, "<svg")
	if err := xml.Unmarshal([]byte("<svg"+svg), &picture); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(picture.Texts, "\n"); strings.Count(got, "<script>a;b</script>") != 3 {
		t.Errorf("the picture reads:\n%s", got)
	}
}

func TestALargeRunKeepsItsCause(t *testing.T) {
	const n, events = 1000, 100_000
	d := diagram.Diagram{Lanes: make([]diagram.Lane, n)}
	for i := range d.Lanes {
		d.Lanes[i] = diagram.Lane{Name: fmt.Sprint("n", i), Traitor: i == 700}
	}
	for i := range events {
		d.Events = append(d.Events, diagram.Event{Round: i / n, From: i % n, To: i * 7 % n, Label: strings.Repeat("<", 200)})
	}
	d.Events[40_000] = diagram.Event{Kind: diagram.Lost, From: 500, To: 501, Label: "ack"}
	d.Events[60_000] = diagram.Event{Kind: diagram.Violation, From: 900, Label: "sum"}
	for _, name := range []string{"a.md", "a.html"} {
		got := write(t, d, name)
		for _, want := range []string{"lost: ack", "violation: sum", "n700", "n900", "989 others", "300 of 100000 events", "left out"} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
		if name == "a.md" && len(got) > 51_000 {
			t.Errorf("%d bytes are more than Mermaid draws", len(got))
		}
	}
}

func TestBadInputIsAnError(t *testing.T) {
	one := []diagram.Lane{{Name: "a"}}
	for _, e := range []diagram.Event{{To: 1}, {From: diagram.Everyone}, {Kind: diagram.Crash, From: 3}, {Kind: 99}} {
		if (diagram.Diagram{Lanes: one, Events: []diagram.Event{e}}).HTML(io.Discard) == nil {
			t.Errorf("%+v was drawn", e)
		}
	}
	if (diagram.Diagram{}).Write(io.Discard, "run.pdf") == nil {
		t.Error("run.pdf was accepted")
	}
}
