package native_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/internal/testnet"
)

// plain gives a document as an editor sees it: typed values under keys that are text.
func plain(t *testing.T, n *yaml.Node) (value any) {
	t.Helper()
	switch n.Kind {
	case yaml.DocumentNode:
		return plain(t, n.Content[0])
	case yaml.AliasNode:
		return plain(t, n.Alias)
	case yaml.MappingNode:
		object := map[string]any{}
		for i := 0; i < len(n.Content); i += 2 {
			object[n.Content[i].Value] = plain(t, n.Content[i+1])
		}
		return object
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range n.Content {
			list = append(list, plain(t, item))
		}
		return list
	}
	if err := n.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	source, err := jsonschema.UnmarshalJSON(bytes.NewReader(testnet.Must(os.ReadFile("../../schema.json"))))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:model", source); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("urn:model")
	check := func(text string, sound bool) {
		t.Helper()
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		_, readerErr := native.ParseYAML("file", []byte(text))
		if schemaErr := schema.Validate(plain(t, &document)); (schemaErr == nil) != sound || (readerErr == nil) != sound {
			t.Errorf("the schema says %v\nthe reader says %v\n%s", schemaErr, readerErr, text)
		}
	}
	samples, _ := filepath.Glob("testdata/*.*")
	examples, _ := filepath.Glob("../../../examples/*.yaml")
	for _, file := range append(samples, examples...) {
		check(contents(t, file), true)
	}
	manual := regexp.MustCompile("(?s)```yaml\n(format: .*?)```").FindAllStringSubmatch(contents(t, "../../../docs/model-format.md"), -1)
	if len(manual) < 5 {
		t.Errorf("found only %d models in the manual", len(manual))
	}
	for _, block := range manual {
		check(block[1], true)
	}
	for _, change := range [][2]string{
		{"format: 1", "format: 2"}, {"format: 1", "format: 1\nkind: markov-network"}, {"format: 1", "format: 1\nfactors: []"},
		{"parents", "parent"}, {"0.7", "lots"}, {"states: [wet, dry]", "kind: utility"}, {"table: [0.2, 0.8]", "label: Rain"},
		{"parents:", "kind: decision\n    parents:"}, {"parents:", "function: wet\n    parents:"},
	} {
		check(strings.Replace(lawn, change[0], change[1], 1), false)
	}
	for name, changes := range map[string][][2]string{
		"beliefs": {{"belief-functions", "markov-network"}, {"set: all", "set: any"}, {"set: all, ", ""}, {"masses", "factors"}},
		"tree":    {{"probability: 1/4, ", ""}, {"chance: luck", ""}, {"stay: 5", "stay: {probability: 1}"}, {"tree:", "masses: []\ntree:"}},
	} {
		for _, change := range changes {
			check(strings.Replace(contents(t, "testdata/"+name+".yaml"), change[0], change[1], 1), false)
		}
	}
	check(door, true)
	for _, change := range [][2]string{
		{"kind: pomdp", "kind: mdp"}, {"observations:", "changes:"}, {"quiet: 0.9", "quiet: often"}, {"[through]", "through"}, {"go: quiet", "go: [quiet]"},
	} {
		check(strings.Replace(door, change[0], change[1], 1), false)
	}
	check(shop, true)
	for _, change := range [][2]string{
		{"horizon: 3", "horizon: 0"}, {"horizon: 3", "variables: {}"}, {"next: shut", "then: shut"}, {"probability: 1/4, ", ""},
		{"cost: 2", "cost: much"}, {"final: {reward: 8}", "final: 8"}, {"  2:", "  soon:"},
	} {
		check(strings.Replace(shop, change[0], change[1], 1), false)
	}
}
