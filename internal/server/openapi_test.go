package server

import (
	"reflect"
	"testing"

	"github.com/juncture/juncture/internal/service"
)

// A field that another of its Go name hides is still in the JSON, but the schemas would lack it.
func TestSchemasHaveEveryField(t *testing.T) {
	g, seen := &generator{custom: customSchemas()}, map[reflect.Type]bool{}
	var visit func(whole, part reflect.Type)
	visit = func(whole, part reflect.Type) {
		for field := range part.Fields() {
			inner := field.Type
			for kind := inner.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map; kind = inner.Kind() {
				inner = inner.Elem()
			}
			name, schema := jsonName(field), g.schema(whole)
			if name != "" && name != "-" && g.custom[whole] == nil && schema.Properties[name] == nil {
				t.Errorf("the schema of %v lacks %q", whole, name)
			}
			switch {
			case inner.Kind() != reflect.Struct || name == "-":
			case field.Anonymous && name == "":
				visit(whole, inner)
			case field.IsExported() && !seen[inner]:
				seen[inner] = true
				visit(inner, inner)
			}
		}
	}
	for _, op := range service.Operations() {
		for _, whole := range append([]reflect.Type{op.Request}, op.Results...) {
			if whole != reflect.TypeFor[service.File]() {
				visit(whole, whole)
			}
		}
	}
}
