package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/base/xslices"
	"github.com/flottdb/flott/internal/data/types"
)

// Version is the version of the archive, the manifest and the calling convention.
const Version = 1

// Limits of a manifest.
const (
	MaxFunctions  = 1024
	MaxColumns    = 64 // the parameters of a function, and the columns of a table function
	MaxNameLength = 128
	// MaxDecimalPrecision keeps an unscaled DECIMAL within 64 bits.
	MaxDecimalPrecision = 18
)

// Kind says how a function is called.
type Kind string

// The kinds of function.
const (
	Scalar    Kind = "scalar"
	Aggregate Kind = "aggregate"
	Table     Kind = "table"
)

// Manifest describes a bundle's functions, so that planning runs no user code.
type Manifest struct {
	Version int `json:"version"`
	// Functions are in the order by which the module numbers them.
	Functions []Function `json:"functions"`
}

// Function is the signature of one function.
type Function struct {
	Name       string      `json:"name"`
	Kind       Kind        `json:"kind"`
	Parameters []Parameter `json:"parameters"`
	// Result is for scalar and aggregate functions, and Columns for table functions.
	Result           Type     `json:"result,omitzero"`
	Columns          []Column `json:"columns,omitempty"`
	NonDeterministic bool     `json:"nonDeterministic,omitempty"`
}

// Parameter is one parameter of a function.
type Parameter struct {
	Type Type `json:"type"`
	// Nullable says that the function sees NULLs. Otherwise it is not called for a row with a NULL here.
	Nullable bool `json:"nullable,omitempty"`
}

// Column is one column of a table function's output.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Type is a SQL type that can cross to a function. Its JSON form is its name.
type Type struct{ types.Type }

var plainKinds = [...]types.Kind{
	types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double,
	types.String, types.Bytes, types.Date, types.Timestamp,
}

// MarshalText returns the name of the type.
func (t Type) MarshalText() ([]byte, error) {
	if t.Kind == types.Decimal {
		return []byte(t.String()), nil
	}
	return []byte(t.Kind.String()), nil
}

// UnmarshalText reads what MarshalText writes.
func (t *Type) UnmarshalText(text []byte) error {
	name := string(text)
	for _, kind := range plainKinds {
		if name == kind.String() {
			t.Type = types.Of(kind)
			return nil
		}
	}
	var precision, scale int
	if _, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale); err != nil {
		return fmt.Errorf("unknown type %.40q", name)
	}
	t.Type = types.DecimalOf(precision, scale)
	if t.Validate() != nil || precision > MaxDecimalPrecision || t.String() != name {
		return fmt.Errorf("%.40q is not DECIMAL(p,s) with p from 1 to %d and s from 0 to p", name, MaxDecimalPrecision)
	}
	return nil
}

// ParseManifest reads and checks the text of manifest.json.
func ParseManifest(text []byte) (*Manifest, error) {
	if len(text) > maxManifestSize {
		return nil, fmt.Errorf("bad manifest: it is larger than %d MiB", maxManifestSize>>20)
	}
	// The version comes first, since a newer manifest may differ in any other way.
	var head struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, fmt.Errorf("bad manifest: %w", err)
	}
	if head.Version > Version {
		return nil, fmt.Errorf("the bundle has format version %d, newer than the %d that this Flott reads", head.Version, Version)
	}
	m := new(Manifest)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(m)
	if err == nil {
		err = m.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("bad manifest: %w", err)
	}
	return m, nil
}

// Find returns the function of exactly that name and its number, or nil.
func (m *Manifest) Find(name string) (*Function, int) {
	for i := range m.Functions {
		if m.Functions[i].Name == name {
			return &m.Functions[i], i
		}
	}
	return nil, -1
}

// Names returns the name of each function.
func (m *Manifest) Names() []string {
	return xslices.Map(m.Functions, func(f Function) string { return f.Name })
}

func (m *Manifest) validate() error {
	if m.Version < 1 {
		return errors.New(`it has no "version"`)
	}
	if len(m.Functions) == 0 {
		return errors.New("it lists no functions (a Go package must register them in init, not in main)")
	}
	if len(m.Functions) > MaxFunctions {
		return fmt.Errorf("it lists more than %d functions", MaxFunctions)
	}
	if err := checkNames("function", m.Names()); err != nil {
		return err
	}
	for _, f := range m.Functions {
		if err := f.validate(); err != nil {
			return fmt.Errorf("function %s: %w", f.Name, err)
		}
	}
	return nil
}

func (f *Function) validate() error {
	if len(f.Parameters) > MaxColumns || len(f.Columns) > MaxColumns {
		return fmt.Errorf("more than %d parameters or columns", MaxColumns)
	}
	for i, p := range f.Parameters {
		if p.Type.Kind == types.Null {
			return fmt.Errorf("parameter %d has no type", i+1)
		}
	}
	switch f.Kind {
	case Scalar, Aggregate:
		if f.Result.Kind == types.Null || len(f.Columns) > 0 {
			return errors.New(`it needs a "result" and no "columns"`)
		}
		return nil
	case Table:
		if f.Result.Kind != types.Null || len(f.Columns) == 0 {
			return errors.New(`it needs "columns" and no "result"`)
		}
		names := make([]string, len(f.Columns))
		for i, c := range f.Columns {
			if c.Type.Kind == types.Null {
				return fmt.Errorf("column %d has no type", i+1)
			}
			names[i] = c.Name
		}
		return checkNames("column", names)
	default:
		return fmt.Errorf("the kind is %.40q, not scalar, aggregate or table", f.Kind)
	}
}

func checkNames(what string, names []string) error {
	foreign := func(r rune) bool {
		return r != '_' && r != '.' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if name == "" || len(name) > MaxNameLength || strings.ContainsFunc(name, foreign) {
			return fmt.Errorf("the %s name %.40q is not 1 to %d ASCII letters, digits, dots and underscores", what, name, MaxNameLength)
		}
		if seen[strings.ToLower(name)] {
			return fmt.Errorf("the %s name %q appears twice", what, name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}
