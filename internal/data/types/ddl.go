package types

import (
	"regexp"
	"strings"
	"sync"
)

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })

// Identifier returns a name as SQL must write it.
func Identifier(name string) string {
	if plainName().MatchString(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// DDL returns a type as it is written in SQL.
func (t Type) DDL() string { return t.withIdentifiers().SQL() }

func (t Type) withIdentifiers() Type {
	fields := t.Fields
	t.Fields, t.UDT = nil, NoUDT // SQL has no name for one.
	for _, f := range fields {
		t.Fields = append(t.Fields, Field{Name: Identifier(f.Name), Type: f.Type.withIdentifiers(), Nullable: f.Nullable})
	}
	return t
}

// DDL returns columns as a schema is written in SQL.
func DDL(columns []Field) string {
	members := make([]string, len(columns))
	for i, f := range columns {
		if members[i] = Identifier(f.Name) + " " + f.Type.DDL(); !f.Nullable {
			members[i] += " NOT NULL"
		}
	}
	return strings.Join(members, ",")
}
