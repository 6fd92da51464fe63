package store

import (
	"encoding"
	"encoding/gob"
	"fmt"
	"reflect"
)

// Lost names a part of a value that an entry would silently leave out, or returns "".
// Gob skips a field that is unexported, a function or a channel.
func Lost(value any) string { return lost(reflect.ValueOf(value)) }

func lost(v reflect.Value) string {
	if !v.IsValid() || v.IsZero() {
		return ""
	}
	for _, own := range []reflect.Type{reflect.TypeFor[gob.GobEncoder](), reflect.TypeFor[encoding.BinaryMarshaler]()} {
		if v.Type().Implements(own) || reflect.PointerTo(v.Type()).Implements(own) {
			return ""
		}
	}
	found := ""
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return lost(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && found == "" && v.Type().Elem().Kind() > reflect.Complex128; i++ {
			found = lost(v.Index(i))
		}
	case reflect.Map:
		for entry := v.MapRange(); found == "" && entry.Next(); {
			found = lost(entry.Key()) + lost(entry.Value())
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && found == ""; i++ {
			field := v.Type().Field(i)
			switch {
			case v.Field(i).IsZero():
			case !field.IsExported():
				return fmt.Sprintf("the unexported field %s of %s", field.Name, v.Type())
			case field.Type.Kind() == reflect.Func || field.Type.Kind() == reflect.Chan:
				return fmt.Sprintf("the %s field %s of %s", field.Type.Kind(), field.Name, v.Type())
			default:
				found = lost(v.Field(i))
			}
		}
	}
	return found
}
