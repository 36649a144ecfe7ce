package types

import (
	"fmt"
	"strings"
)

var kindNames = [...]string{
	KindNull: "void", KindBoolean: "boolean", KindByte: "tinyint", KindShort: "smallint", KindInt: "int",
	KindLong: "bigint", KindDecimal: "decimal", KindFloat: "float", KindDouble: "double", KindString: "string",
	KindBinary: "binary", KindDate: "date", KindTimestamp: "timestamp", KindTimestampNTZ: "timestamp_ntz", KindTime: "time(6)",
	KindYearMonthInterval: "interval", KindDayTimeInterval: "interval", KindCalendarInterval: "interval",
	KindVariant: "variant", KindArray: "array", KindMap: "map", KindStruct: "struct",
}

func (u IntervalUnit) String() string {
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[u]
}

// String returns the name that schemas show, such as array<decimal(10,2)>.
func (t Type) String() string {
	name := kindNames[t.Kind]
	switch {
	case t.UDT != NoUDT:
		return udts[t.UDT].name
	case t.Kind == KindDecimal:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case t.IsANSIInterval() && t.From == t.To:
		return fmt.Sprintf("%s %s", name, t.From)
	case t.IsANSIInterval():
		return fmt.Sprintf("%s %s to %s", name, t.From, t.To)
	case !t.IsNested():
		return name
	}
	members := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		members[i] = f.Type.String()
		if t.Kind == KindStruct {
			members[i] = f.Name + ":" + members[i]
		}
	}
	return name + "<" + strings.Join(members, ",") + ">"
}

// SQL returns the name that error messages show, such as ARRAY<DECIMAL(10,2)>.
func (t Type) SQL() string {
	if !t.IsNested() || t.UDT != NoUDT {
		return strings.ToUpper(t.String())
	}
	members := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		members[i] = f.Type.SQL()
		if t.Kind == KindStruct {
			members[i] = f.Name + ": " + members[i]
			if !f.Nullable {
				members[i] += " NOT NULL"
			}
		}
	}
	return strings.ToUpper(kindNames[t.Kind]) + "<" + strings.Join(members, ", ") + ">"
}
