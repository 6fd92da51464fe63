package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
)

// Key addresses an entry by what was computed.
type Key struct {
	// Kind is the entry's folder, such as "network".
	Kind string
	// Label describes the entry in messages. It is no part of the address.
	Label string
	Hash  string
}

// NewKey hashes plain data: numbers, strings, and slices, structs and pointers of them.
//
// Struct fields that are zero are left out, so a setting added later changes no existing key.
// A float64 is rounded to nine digits, because platforms differ in the last ones.
func NewKey(kind, label string, parts ...any) (Key, error) {
	var encoded []byte
	for _, part := range parts {
		var err error
		if encoded, err = appendValue(encoded, reflect.ValueOf(part)); err != nil {
			return Key{}, fmt.Errorf("the settings of %s: %w", label, err)
		}
	}
	sum := sha256.Sum256(encoded)
	return Key{Kind: kind, Label: label, Hash: hex.EncodeToString(sum[:12])}, nil
}

func appendValue(dst []byte, v reflect.Value) (_ []byte, err error) {
	switch {
	case !v.IsValid():
		return append(dst, '0'), nil
	case v.CanInt():
		return binary.AppendVarint(append(dst, 'i'), v.Int()), nil
	case v.CanUint():
		return binary.AppendUvarint(append(dst, 'u'), v.Uint()), nil
	case v.CanFloat():
		return binary.LittleEndian.AppendUint64(append(dst, 'f'), rounded(v.Float())), nil
	}
	switch v.Kind() {
	case reflect.Bool:
		return fmt.Appendf(dst, "b%t", v.Bool()), nil
	case reflect.String:
		return fmt.Appendf(dst, "s%q", v.String()), nil
	case reflect.Pointer, reflect.Interface:
		return appendValue(dst, v.Elem())
	case reflect.Slice, reflect.Array:
		dst = append(dst, '[')
		for i := 0; i < v.Len() && err == nil; i++ {
			dst, err = appendValue(dst, v.Index(i))
		}
		return append(dst, ']'), err
	case reflect.Struct:
		dst = append(dst, '{')
		for i := 0; i < v.NumField() && err == nil; i++ {
			if !v.Field(i).IsZero() {
				dst, err = appendValue(fmt.Appendf(dst, "%q", v.Type().Field(i).Name), v.Field(i))
			}
		}
		return append(dst, '}'), err
	}
	return nil, fmt.Errorf("a %s cannot be part of a key: give what it returns on a few inputs instead", v.Kind())
}

// rounded keeps 30 bits of the mantissa, which leaves every float32 as it is.
func rounded(v float64) uint64 {
	const dropped = 22
	if v == 0 {
		return 0
	}
	return (math.Float64bits(v) + 1<<(dropped-1)) >> dropped
}
