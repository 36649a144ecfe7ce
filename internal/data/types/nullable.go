package types

// AsNullable returns t with all its members nullable, at every depth, except the keys of maps and the members of user-defined types.
func (t Type) AsNullable() Type {
	if t.UDT != NoUDT {
		return t
	}
	fields := t.Fields
	t.Fields = nil
	for i, f := range fields {
		f.Type, f.Nullable = f.Type.AsNullable(), t.Kind != KindMap || i > 0
		t.Fields = append(t.Fields, f)
	}
	return t
}
