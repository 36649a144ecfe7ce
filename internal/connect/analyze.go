package connect

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/source/located"
	"github.com/virga/virga/internal/sql/analyzer"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/plan"
	"github.com/virga/virga/internal/sql/translate"
	pb "github.com/virga/virga/sparkpb"
)

func (c call) analyze(r *pb.AnalyzePlanRequest, out *pb.AnalyzePlanResponse) error {
	switch kind := r.Analyze.(type) {
	case *pb.AnalyzePlanRequest_Schema_:
		return c.withAnalysis(kind.Schema.Plan, func(a *analyzer.Analysis) {
			out.Result = &pb.AnalyzePlanResponse_Schema_{Schema: &pb.AnalyzePlanResponse_Schema{Schema: translate.TypeMessage(types.Struct(a.Schema...))}}
		})
	case *pb.AnalyzePlanRequest_TreeString_:
		return c.withAnalysis(kind.TreeString.Plan, func(a *analyzer.Analysis) {
			tree := "root\n" + schemaTree(types.Struct(a.Schema...), " |", int(kind.TreeString.GetLevel()))
			out.Result = &pb.AnalyzePlanResponse_TreeString_{TreeString: &pb.AnalyzePlanResponse_TreeString{TreeString: tree}}
		})
	case *pb.AnalyzePlanRequest_IsLocal_:
		return c.withAnalysis(kind.IsLocal.Plan, func(*analyzer.Analysis) {
			out.Result = &pb.AnalyzePlanResponse_IsLocal_{IsLocal: &pb.AnalyzePlanResponse_IsLocal{IsLocal: kind.IsLocal.Plan.GetRoot().GetLocalRelation() != nil}}
		})
	case *pb.AnalyzePlanRequest_IsStreaming_:
		return c.withAnalysis(kind.IsStreaming.Plan, func(a *analyzer.Analysis) {
			out.Result = &pb.AnalyzePlanResponse_IsStreaming_{IsStreaming: &pb.AnalyzePlanResponse_IsStreaming{IsStreaming: a.IsStream}}
		})
	case *pb.AnalyzePlanRequest_InputFiles_:
		return c.withAnalysis(kind.InputFiles.Plan, func(a *analyzer.Analysis) {
			out.Result = &pb.AnalyzePlanResponse_InputFiles_{InputFiles: &pb.AnalyzePlanResponse_InputFiles{Files: inputFiles(a.Plan)}}
		})
	case *pb.AnalyzePlanRequest_SemanticHash_:
		return c.withAnalysis(kind.SemanticHash.Plan, func(a *analyzer.Analysis) {
			out.Result = &pb.AnalyzePlanResponse_SemanticHash_{SemanticHash: &pb.AnalyzePlanResponse_SemanticHash{Result: int32(crc32.ChecksumIEEE(plan.Fingerprint(a.Plan)))}}
		})
	case *pb.AnalyzePlanRequest_SameSemantics_:
		var prints [2][]byte
		for i, p := range []*pb.Plan{kind.SameSemantics.TargetPlan, kind.SameSemantics.OtherPlan} {
			if err := c.withAnalysis(p, func(a *analyzer.Analysis) { prints[i] = plan.Fingerprint(a.Plan) }); err != nil {
				return err
			}
		}
		out.Result = &pb.AnalyzePlanResponse_SameSemantics_{SameSemantics: &pb.AnalyzePlanResponse_SameSemantics{Result: slices.Equal(prints[0], prints[1])}}
		return nil
	case *pb.AnalyzePlanRequest_Explain_:
		text, err := c.explain(kind.Explain)
		out.Result = &pb.AnalyzePlanResponse_Explain_{Explain: &pb.AnalyzePlanResponse_Explain{ExplainString: text}}
		return err
	case *pb.AnalyzePlanRequest_SparkVersion_:
		out.Result = &pb.AnalyzePlanResponse_SparkVersion_{SparkVersion: &pb.AnalyzePlanResponse_SparkVersion{Version: SparkVersion}}
		return nil
	case *pb.AnalyzePlanRequest_DdlParse:
		t, err := translate.ParseType(kind.DdlParse.DdlString)
		out.Result = &pb.AnalyzePlanResponse_DdlParse{DdlParse: &pb.AnalyzePlanResponse_DDLParse{Parsed: translate.TypeMessage(t)}}
		return err
	case *pb.AnalyzePlanRequest_JsonToDdl:
		t, err := types.FromJSON(kind.JsonToDdl.JsonString)
		out.Result = &pb.AnalyzePlanResponse_JsonToDdl{JsonToDdl: &pb.AnalyzePlanResponse_JsonToDDL{DdlString: types.DDL(t.Fields)}}
		return err
	}
	return c.analyzeCache(r, out)
}

func (c call) relation(p *pb.Plan) (ast.Relation, error) {
	p, err := decompress(p)
	if err != nil {
		return nil, err
	}
	return translate.Relation(c, p.GetRoot())
}

func (c call) withAnalysis(p *pb.Plan, use func(*analyzer.Analysis)) error {
	relation, err := c.relation(p)
	if err != nil {
		return err
	}
	analysis, err := c.Analyze(c.ctx, relation)
	if err == nil {
		use(analysis)
	}
	return err
}

func (c call) explain(r *pb.AnalyzePlanRequest_Explain) (text string, _ error) {
	relation, err := c.relation(r.Plan)
	if err != nil {
		return "", err
	}
	statement := &ast.Explain{Query: relation}
	if r.ExplainMode == pb.AnalyzePlanRequest_Explain_EXPLAIN_MODE_EXTENDED {
		statement.Mode = ast.ExplainExtended
	}
	result, err := c.Execute(c.ctx, statement)
	if err != nil {
		return "", err
	}
	err = result.Each(c.ctx, func(batch *vector.Batch) error {
		text = batch.Row(0)[0].(string)
		return nil
	})
	return text, err
}

func inputFiles(root plan.Node) (files []string) {
	for n := range plan.All(root) {
		if scan, ok := n.(*plan.Scan); ok {
			for _, file := range scan.Table.Spec().Files {
				files = append(files, located.URL(file.Path))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// schemaTree lists a type's members down to some levels, or all of them for 0.
func schemaTree(t types.Type, indent string, levels int) string {
	var tree strings.Builder
	for i, f := range t.Fields {
		note := fmt.Sprintf(" (%s = %v)", map[types.Kind]string{types.KindArray: "containsNull", types.KindMap: "valueContainsNull", types.KindStruct: "nullable"}[t.Kind], f.Nullable)
		if t.Kind == types.KindMap && i == 0 {
			note = ""
		}
		fmt.Fprintf(&tree, "%s-- %s: %s%s\n", indent, f.Name, typeName(f.Type), note)
		if levels != 1 && f.Type.UDT == types.NoUDT {
			tree.WriteString(schemaTree(f.Type, indent+"    |", levels-1))
		}
	}
	return tree.String()
}

func typeName(t types.Type) string {
	if t.IsNested() {
		name, _, _ := strings.Cut(t.String(), "<")
		return name
	}
	return strings.Trim(t.JSON(), `"`)
}
