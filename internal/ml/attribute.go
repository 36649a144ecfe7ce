package ml

import (
	"encoding/json"
	"slices"

	"github.com/virga/virga/internal/data/types"
)

// The kinds of attribute.
const (
	Numeric = "numeric"
	Nominal = "nominal"
	Binary  = "binary"
)

// Attribute is what a column's metadata says of its numbers, or of one place in its vectors.
type Attribute struct {
	Kind string `json:"type,omitempty"` // empty stands for Numeric
	Name string `json:"name,omitempty"`
	// Values names the categories of a nominal or binary one. Count is their number, if they have no names.
	Values    []string `json:"vals,omitempty"`
	Count     int      `json:"num_vals,omitempty"`
	IsOrdered bool     `json:"ord,omitempty"`
}

// Categories returns how many there are, or 0 if that is not known or the attribute is numeric.
func (a Attribute) Categories() int {
	if a.Kind == Binary {
		return 2
	}
	return max(len(a.Values), a.Count)
}

// MaxDescribed is the longest vector that has attributes.
const MaxDescribed = 1 << 20

// Group is what a column's metadata says of its vectors.
type Group struct {
	Size       int         // or AnySize
	Attributes []Attribute // none, or one for each place
}

// noted is the value of the key ml_attr.
type noted struct {
	Attribute
	Size   *int                `json:"num_attrs,omitempty"`
	ByKind map[string][]placed `json:"attrs,omitzero"`
}

type placed struct {
	Index int `json:"idx"`
	Attribute
}

type metadata struct {
	Noted noted `json:"ml_attr"`
}

func notedOf(f types.Field) noted {
	var m metadata
	if json.Unmarshal([]byte(f.Metadata), &m) != nil {
		return noted{}
	}
	return m.Noted
}

func (n noted) metadata() string {
	encoded, _ := json.Marshal(metadata{n}) // Strings and integers always encode.
	return string(encoded)
}

// AttributeOf returns that of a column of numbers.
func AttributeOf(f types.Field) Attribute { return notedOf(f).Attribute }

// Metadata returns that of a column with this attribute.
func (a Attribute) Metadata() string { return noted{Attribute: a}.metadata() }

// GroupOf returns that of a column of vectors.
func GroupOf(f types.Field) Group {
	n := notedOf(f)
	if n.Size == nil || *n.Size < 0 {
		return Group{Size: AnySize}
	}
	g := Group{Size: *n.Size}
	if len(n.ByKind) == 0 || g.Size > MaxDescribed {
		return g
	}
	g.Attributes = slices.Repeat([]Attribute{{Kind: Numeric}}, g.Size)
	for kind, attributes := range n.ByKind {
		for _, a := range attributes {
			if a.Kind = kind; a.Index >= 0 && a.Index < g.Size {
				g.Attributes[a.Index] = a.Attribute
			}
		}
	}
	return g
}

// Metadata returns that of a column with this group.
func (g Group) Metadata() string {
	if g.Size == AnySize {
		return ""
	}
	n := noted{Size: &g.Size}
	if g.Attributes != nil {
		n.ByKind = map[string][]placed{}
	}
	for i, a := range g.Attributes {
		kind := a.Kind
		if a.Kind = ""; kind == "" {
			kind = Numeric
		}
		if kind != Numeric || a.Name != "" {
			n.ByKind[kind] = append(n.ByKind[kind], placed{i, a})
		}
	}
	return n.metadata()
}
