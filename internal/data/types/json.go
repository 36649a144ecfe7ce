package types

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
)

// jsonNames has the kinds that Spark's JSON names otherwise than its schemas do.
var jsonNames = [KindStruct + 1]string{KindByte: "byte", KindShort: "short", KindInt: "integer", KindLong: "long"}

// JSON returns Spark's JSON form of t.
func (t Type) JSON() string {
	if t.UDT != NoUDT {
		return fmt.Sprintf(`{"type":"udt","class":%q,"pyClass":%q,"sqlType":%s}`, t.UDT.JVMClass(), t.UDT.PythonClass(), t.Unwrapped().JSON())
	}
	switch t.Kind {
	case KindArray:
		return fmt.Sprintf(`{"type":"array","elementType":%s,"containsNull":%t}`, t.Element().JSON(), t.Fields[0].Nullable)
	case KindMap:
		return fmt.Sprintf(`{"type":"map","keyType":%s,"valueType":%s,"valueContainsNull":%t}`,
			t.Fields[0].Type.JSON(), t.Fields[1].Type.JSON(), t.Fields[1].Nullable)
	case KindStruct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			name, _ := jsontext.AppendQuote(nil, f.Name) // It mends what is not UTF-8.
			fields[i] = fmt.Sprintf(`{"name":%s,"type":%s,"nullable":%t,"metadata":%s}`, name, f.Type.JSON(), f.Nullable, cmp.Or(f.Metadata, "{}"))
		}
		return `{"type":"struct","fields":[` + strings.Join(fields, ",") + "]}"
	}
	return `"` + cmp.Or(jsonNames[t.Kind], t.String()) + `"`
}

// FromJSON reads Spark's JSON form of a type. A user-defined type that is no UDT of ours gives the type that it is stored as.
func FromJSON(text string) (Type, error) {
	var t *jsonType
	err := json.Unmarshal([]byte(text), &t)
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.Err != nil {
		err = semantic.Err
	}
	if err == nil && t == nil {
		err = errors.New("null is not a type")
	}
	if err != nil {
		return Null, err
	}
	return t.Type, nil
}

type jsonType struct{ Type }

func (t *jsonType) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		name, err := d.ReadToken()
		if err == nil {
			t.Type, err = fromJSONName(name.String())
		}
		return err
	}
	var o struct {
		Kind              string    `json:"type"`
		Class             string    `json:"class"`
		Element           *jsonType `json:"elementType"`
		Key               *jsonType `json:"keyType"`
		Value             *jsonType `json:"valueType"`
		Stored            *jsonType `json:"sqlType"`
		ContainsNull      *bool     `json:"containsNull"`
		ValueContainsNull *bool     `json:"valueContainsNull"`
		Fields            []struct {
			Name     *string        `json:"name"`
			Type     *jsonType      `json:"type"`
			Nullable *bool          `json:"nullable"`
			Metadata jsontext.Value `json:"metadata"`
		} `json:"fields"`
	}
	unlessFalse := func(flag *bool) bool { return flag == nil || *flag }
	switch err := json.UnmarshalDecode(d, &o); {
	case err != nil:
		return err
	case o.Kind == "array" && o.Element != nil:
		t.Type = Array(o.Element.Type, unlessFalse(o.ContainsNull))
	case o.Kind == "map" && o.Key != nil && o.Value != nil:
		t.Type = Map(o.Key.Type, o.Value.Type, unlessFalse(o.ValueContainsNull))
	case o.Kind == "udt" && UDTOf(o.Class) != NoUDT:
		t.Type = UDTOf(o.Class).Type()
	case o.Kind == "udt" && o.Stored != nil:
		t.Type = o.Stored.Type
	case o.Kind == "struct" && o.Fields != nil:
		t.Type = Struct()
		for _, f := range o.Fields {
			if f.Name == nil || f.Type == nil {
				return errors.New("a field of a struct lacks its name or its type")
			}
			field := Field{Name: *f.Name, Type: f.Type.Type, Nullable: unlessFalse(f.Nullable)}
			if f.Metadata.Kind() == '{' && f.Metadata.Compact() == nil && len(f.Metadata) > len("{}") {
				field.Metadata = string(f.Metadata)
			}
			t.Fields = append(t.Fields, field)
		}
	default:
		return fmt.Errorf("the type %q is unknown, or lacks the types of its members", o.Kind)
	}
	return nil
}

func fromJSONName(name string) (Type, error) {
	var precision, scale int
	compact := strings.ReplaceAll(name, " ", "")
	scans := func(format string, values ...any) bool {
		_, err := fmt.Sscanf(compact+"\x00", format+"\x00", values...)
		return err == nil
	}
	switch {
	case name == "decimal":
		return Decimal(10, 0), nil
	case scans("decimal(%d,%d)", &precision, &scale) && 0 <= scale && max(scale, 1) <= precision && precision <= MaxPrecision:
		return Decimal(precision, scale), nil
	case scans("char(%d)", &precision), scans("varchar(%d)", &precision):
		return String, nil
	case name == "null":
		return Null, nil
	case name == "timestamp_ltz":
		return Timestamp, nil
	}
	for kind := range KindArray {
		if t := (Type{Kind: kind}); kind != KindDecimal && kind != KindTime && !t.IsANSIInterval() && name == cmp.Or(jsonNames[kind], kindNames[kind]) {
			return t, nil
		}
	}
	for from := range Second + 1 {
		for to := from; to <= Second && (from > Month || to <= Month); to++ {
			if t := Interval(from, to); name == t.String() {
				return t, nil
			}
		}
	}
	return Null, fmt.Errorf("the type %q is unknown or not supported", name)
}
