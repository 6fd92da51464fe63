package lib_test

import (
	"fmt"
	"math"
	"reflect"
)

// valid returns the sample of a type. Failing that, it makes up a value with nothing zero in it and three of everything.
func valid(t reflect.Type) reflect.Value {
	for _, sample := range samples {
		if f := reflect.ValueOf(sample); f.Type().Out(0) == t {
			return f.Call(nil)[0]
		}
	}
	v := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case v.CanInt(), v.CanUint():
		v.Set(reflect.ValueOf(2).Convert(t))
	case v.CanFloat():
		v.SetFloat(0.5)
	case kind == reflect.String:
		v.SetString("a")
	case kind == reflect.Slice:
		for i := range 3 {
			if v = reflect.Append(v, valid(t.Elem())); v.Index(i).CanFloat() {
				v.Index(i).SetFloat(float64(i+1) / 4)
			}
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(valid(t.Key()), valid(t.Elem()))
	case kind == reflect.Pointer:
		v.Set(pointerTo(valid(t.Elem())))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				value.Set(valid(field.Type))
			}
		}
	case kind == reflect.Func:
		v.Set(reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
			for result := range t.Outs() {
				results = append(results, valid(result))
			}
			return results
		}))
	}
	return v
}

func pointerTo(v reflect.Value) reflect.Value {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return p
}

// mistake is a valid value with one thing wrong.
type mistake struct {
	what  string
	value reflect.Value
}

// mistakes makes each part of v zero, shorter and longer in turn, down to a depth. It leaves v as it is.
func mistakes(v reflect.Value, depth int) (all []mistake) {
	t := v.Type()
	if v.IsZero() {
		return nil
	}
	all = append(all, mistake{" zero", reflect.Zero(t)})
	within := func(where string, part reflect.Value, depth int, whole func(part reflect.Value) reflect.Value) {
		if depth >= 0 {
			for _, m := range mistakes(part, depth) {
				all = append(all, mistake{where + m.what, whole(m.value)})
			}
		}
	}
	switch t.Kind() {
	case reflect.Pointer:
		within(" pointing to", v.Elem(), depth, pointerTo)
	case reflect.Slice:
		last := v.Len() - 1
		if last < 0 {
			break
		}
		head := v.Slice3(0, last, last)
		all = append(all, mistake{" shorter", head}, mistake{" longer", reflect.Append(head, v.Index(last), v.Index(last))},
			mistake{" of zeros", reflect.MakeSlice(t, v.Len(), v.Len())})
		within("[last]", v.Index(last), depth-1, func(part reflect.Value) reflect.Value { return reflect.Append(head, part) })
	case reflect.Map:
		for key, value := range v.Seq2() {
			within(fmt.Sprintf("[%v]", key), value, depth-1, func(part reflect.Value) reflect.Value {
				m := reflect.MakeMap(t)
				m.SetMapIndex(key, part)
				return m
			})
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				within("."+field.Name, value, depth-1, func(part reflect.Value) reflect.Value {
					whole := pointerTo(v).Elem()
					whole.FieldByIndex(field.Index).Set(part)
					return whole
				})
			}
		}
	}
	return all
}

func holdsNaN(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		return math.IsNaN(v.Float())
	case reflect.Pointer, reflect.Interface:
		return holdsNaN(v.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, part := range v.Seq2() {
			if holdsNaN(part) {
				return true
			}
		}
	case reflect.Struct:
		for field, part := range v.Fields() {
			if field.IsExported() && holdsNaN(part) {
				return true
			}
		}
	}
	return false
}
