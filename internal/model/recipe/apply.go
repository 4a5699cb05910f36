package recipe

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// noSection takes away a section that the base has.
const noSection = "none"

// apply sets the fields that a mapping names, and leaves the others as they are.
func apply[T any](into *T, mapping *yaml.Node) error {
	root := reflect.ValueOf(into).Elem()
	return applySection(root, mapping, "", root.Type())
}

func applySection(section reflect.Value, mapping *yaml.Node, prefix string, root reflect.Type) error {
	known, seen := keysOf(section.Type()), map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		path, place := prefix+key.Value, ""
		if key.Line > 0 {
			place = fmt.Sprintf("line %d: ", key.Line)
		}
		at := slices.Index(known, key.Value)
		if at < 0 {
			return fmt.Errorf("%sunknown key %q%s", place, path, suggestKey(key.Value, known, prefix, root))
		}
		if seen[path] {
			return fmt.Errorf("%s%s is given twice", place, path)
		}
		seen[path] = true
		field := section.FieldByIndex(fieldsOf(section.Type())[at].Index)
		if field.Kind() == reflect.Pointer { // a section that only some recipes have
			if value.Value == noSection && field.Type().Elem().Kind() == reflect.Struct {
				field.SetZero()
				continue
			} else if field.IsNil() {
				field.Set(reflect.New(field.Type().Elem()))
			}
			field = field.Elem()
		}
		if field.Kind() == reflect.Struct && value.Kind == yaml.MappingNode {
			if err := applySection(field, value, path+".", root); err != nil {
				return err
			}
		} else if !applyValue(field, value) {
			return fmt.Errorf("%s%s takes %s", place, path, describe(field.Type()))
		}
	}
	return nil
}

func applyValue(field reflect.Value, value *yaml.Node) bool {
	if value.ShortTag() == "!!null" || field.Kind() == reflect.Struct || field.CanInt() && value.ShortTag() == "!!float" {
		return false
	}
	// A list may go without its brackets, as in c=0.3 and char_lengths=2,5.
	if isList := field.Kind() == reflect.Slice || field.Kind() == reflect.Array; isList && value.Kind == yaml.ScalarNode {
		return yaml.Unmarshal([]byte("["+value.Value+"]"), field.Addr().Interface()) == nil
	}
	return value.Decode(field.Addr().Interface()) == nil
}

// fieldsOf lists a struct's fields, with those of an embedded struct in its place.
func fieldsOf(section reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(section), func(f reflect.StructField) bool { return f.Anonymous })
}

// keysOf lists a struct's keys in the order of its fields.
func keysOf(section reflect.Type) []string {
	var keys []string
	for _, field := range fieldsOf(section) {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		keys = append(keys, key)
	}
	return keys
}

// suggestKey also finds a key that is right but stands in the wrong section.
func suggestKey(key string, known []string, prefix string, root reflect.Type) string {
	for i, name := range keysOf(root) {
		section := fieldsOf(root)[i].Type
		if section.Kind() == reflect.Pointer {
			section = section.Elem()
		}
		if section.Kind() == reflect.Struct && slices.Contains(keysOf(section), key) {
			return fmt.Sprintf("; did you mean %q?", name+"."+key)
		}
	}
	return suggest(key, known, prefix)
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Int64:
		return "a length of time, such as 90s, 20m or 1h30m"
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list, each item " + describe(t.Elem())
	case reflect.Array:
		return fmt.Sprintf("a list of %d, each %s", t.Len(), describe(t.Elem()))
	case reflect.Struct:
		return "the keys " + strings.Join(keysOf(t), ", ")
	}
	return "text"
}
