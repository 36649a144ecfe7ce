#include "textflag.h"

// A term adds to Y4 what four rows of a column, from byte AX on, make with an entry of the vector.
#define PRODUCT(column, entry) \
	VMULPD (column)(AX*1), entry, Y5 \
	VADDPD Y5, Y4, Y4

#define SQUARED_GAP(column, entry) \
	VSUBPD (column)(AX*1), entry, Y5 \
	VMULPD Y5, Y5, Y5                \
	VADDPD Y5, Y4, Y4

// SWEEP adds a term for each column to the CX rows at DI: four columns at a time, and then the rest one by one.
// The columns start at SI and are DX rows apart. The vector is at BX, and has R8 entries.
#define SWEEP(TERM) \
	SHLQ         $3, CX          \
	SHLQ         $3, DX          \
four:                            \
	CMPQ         R8, $4          \
	JLT          one             \
	VBROADCASTSD (BX), Y0        \
	VBROADCASTSD 8(BX), Y1       \
	VBROADCASTSD 16(BX), Y2      \
	VBROADCASTSD 24(BX), Y3      \
	LEAQ         (SI)(DX*1), R9  \
	LEAQ         (SI)(DX*2), R10 \
	LEAQ         (R9)(DX*2), R11 \
	XORL         AX, AX          \
rowsOfFour:                      \
	VMOVUPD      (DI)(AX*1), Y4  \
	TERM(SI, Y0)                 \
	TERM(R9, Y1)                 \
	TERM(R10, Y2)                \
	TERM(R11, Y3)                \
	VMOVUPD      Y4, (DI)(AX*1)  \
	ADDQ         $32, AX         \
	CMPQ         AX, CX          \
	JLT          rowsOfFour      \
	LEAQ         (SI)(DX*4), SI  \
	ADDQ         $32, BX         \
	SUBQ         $4, R8          \
	JMP          four            \
one:                             \
	DECQ         R8              \
	JLT          done            \
	VBROADCASTSD (BX), Y0        \
	XORL         AX, AX          \
rowsOfOne:                       \
	VMOVUPD      (DI)(AX*1), Y4  \
	TERM(SI, Y0)                 \
	VMOVUPD      Y4, (DI)(AX*1)  \
	ADDQ         $32, AX         \
	CMPQ         AX, CX          \
	JLT          rowsOfOne       \
	ADDQ         DX, SI          \
	ADDQ         $8, BX          \
	JMP          one             \
done:                            \
	VZEROUPPER

// func addProductsAVX2(out []float64, columns *float64, stride int, vector []float64)
TEXT ·addProductsAVX2(SB), NOSPLIT, $0-64
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ columns+24(FP), SI
	MOVQ stride+32(FP), DX
	MOVQ vector_base+40(FP), BX
	MOVQ vector_len+48(FP), R8
	SWEEP(PRODUCT)
	RET

// func addSquaredGapsAVX2(out []float64, columns *float64, stride int, vector []float64)
TEXT ·addSquaredGapsAVX2(SB), NOSPLIT, $0-64
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ columns+24(FP), SI
	MOVQ stride+32(FP), DX
	MOVQ vector_base+40(FP), BX
	MOVQ vector_len+48(FP), R8
	SWEEP(SQUARED_GAP)
	RET
