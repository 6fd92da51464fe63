package lib_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

const libPath = "github.com/varpath/varpath/lib/"

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// exportedPackages reads the library's public packages as the compiler sees them.
var exportedPackages = sync.OnceValues(func() (packages []*types.Package, err error) {
	list := exec.Command("go", "list", "-export", "-f", "{{if .GoFiles}}{{.ImportPath}} {{.Export}}{{end}}", "./...")
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	files := map[string]string{}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[path])
	})
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if files[path] = file; isInternal(path) {
			continue
		}
		p, err := compiled.Import(path)
		if err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
})

func exportedObjects(packages []*types.Package) (objects []types.Object) {
	for _, p := range packages {
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				objects = append(objects, p.Scope().Lookup(name))
			}
		}
	}
	return objects
}

func qualified(o types.Object) string {
	if o.Pkg() == nil {
		return o.Name()
	}
	return strings.TrimPrefix(o.Pkg().Path(), libPath) + "." + o.Name()
}

// surface is one line for each thing that a user's code can rely on.
type surface struct {
	lines []string
	// names holds the one name under which each of the library's types is listed.
	names map[*types.TypeName]string
}

// describe lists the packages' surface. A type keeps the name that it has in the released lines,
// so that moving it behind an alias changes none.
func describe(packages []*types.Package, released []string) []string {
	s, objects := &surface{names: map[*types.TypeName]string{}}, exportedObjects(packages)
	for _, hasClaim := range []func(*types.TypeName) bool{
		func(o *types.TypeName) bool {
			prefix := "type " + qualified(o) + " is "
			return slices.ContainsFunc(released, func(line string) bool { return strings.HasPrefix(line, prefix) })
		},
		func(o *types.TypeName) bool { return !o.IsAlias() },
		func(o *types.TypeName) bool { return isHidden(types.Unalias(o.Type()).(*types.Named).Obj()) },
	} {
		for _, o := range objects {
			name, isType := o.(*types.TypeName)
			if named, ok := types.Unalias(o.Type()).(*types.Named); isType && ok && s.names[named.Obj()] == "" && hasClaim(name) {
				s.names[named.Obj()] = qualified(o)
			}
		}
	}
	for _, o := range objects {
		switch name := qualified(o); o.(type) {
		case *types.Const:
			s.add("const %s %s", name, s.spell(o.Type()))
		case *types.Var:
			s.add("var %s %s", name, s.spell(o.Type()))
		case *types.Func:
			s.add("func %s%s", name, s.signature(o.Type().(*types.Signature)))
		case *types.TypeName:
			if named, ok := types.Unalias(o.Type()).(*types.Named); ok && s.names[named.Obj()] == name {
				s.addType(name, named)
			} else {
				s.add("type %s = %s", name, s.spell(o.Type()))
			}
		}
	}
	slices.Sort(s.lines)
	return s.lines
}

// isHidden says that a type is the library's, and that a user cannot write its name.
func isHidden(o *types.TypeName) bool {
	return o.Pkg() != nil && strings.HasPrefix(o.Pkg().Path(), libPath) && (isInternal(o.Pkg().Path()) || !o.Exported())
}

func (s *surface) add(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *surface) addType(name string, t *types.Named) {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		s.add("type %s is %sstruct", name, s.typeParameters(t.TypeParams()))
		for field := range fields.Fields() {
			if field.Exported() {
				s.add("field %s.%s", name, s.field(field))
			}
		}
		if types.Comparable(t) {
			s.add("comparable %s", name)
		}
	} else {
		// An interface is one line, since a new method breaks its implementations.
		s.add("type %s is %s%s", name, s.typeParameters(t.TypeParams()), s.spell(t.Underlying()))
	}
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if o, star := method.Obj(), "*"; o.Exported() {
			if onValue.Lookup(o.Pkg(), o.Name()) != nil {
				star = ""
			}
			s.add("method %s%s.%s%s", star, name, o.Name(), s.signature(o.Type().(*types.Signature)))
		}
	}
}

// spell writes a type without its aliases and parameter names, which may change freely.
func (s *surface) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.TypeParam:
		return fmt.Sprint("$", t.Index())
	case *types.Struct:
		return "struct{" + joined(t.NumFields(), t.Field, s.field) + "}"
	case *types.Interface:
		if !t.IsMethodSet() {
			return t.String()
		}
		method := func(m *types.Func) string { return m.Name() + s.signature(m.Signature()) }
		return "interface{" + joined(t.NumMethods(), t.Method, method) + "}"
	case *types.Named:
		if arguments := t.TypeArgs(); arguments.Len() > 0 {
			return s.name(t.Origin()) + "[" + joined(arguments.Len(), arguments.At, s.spell) + "]"
		}
		return s.name(t)
	default:
		return t.String()
	}
}

// name also lists a hidden type when it first shows, since its values reach the user all the same.
func (s *surface) name(t *types.Named) string {
	o := t.Obj()
	if s.names[o] == "" && isHidden(o) {
		s.names[o] = "internal." + o.Name()
		s.addType(s.names[o], t)
	}
	if name := s.names[o]; name != "" {
		return name
	}
	return qualified(o)
}

func (s *surface) field(v *types.Var) string {
	if v.Embedded() {
		return v.Name() + " embedded " + s.spell(v.Type())
	}
	return v.Name() + " " + s.spell(v.Type())
}

func (s *surface) signature(f *types.Signature) string {
	in, out := f.Params(), f.Results()
	spell := func(v *types.Var) string { return s.spell(v.Type()) }
	text := s.typeParameters(f.TypeParams()) + "(" + joined(in.Len(), in.At, spell)
	if f.Variadic() {
		text += "..."
	}
	if out.Len() > 0 {
		text += ") (" + joined(out.Len(), out.At, spell)
	}
	return text + ")"
}

func (s *surface) typeParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + joined(list.Len(), list.At, func(p *types.TypeParam) string { return s.spell(p.Constraint()) }) + "]"
}

func joined[T any](n int, at func(int) T, text func(T) string) string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = text(at(i))
	}
	return strings.Join(texts, ", ")
}
