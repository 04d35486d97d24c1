#include "textflag.h"

// SPLAT fills a register with byte i of the set.
#define SPLAT(i, reg) \
	MOVBLZX i(DX), AX; \
	IMULL   $0x01010101, AX; \
	MOVQ    AX, reg; \
	PSHUFD  $0, reg, reg

#define MATCH(reg) \
	MOVO    X0, X2; \
	PCMPEQB reg, X2; \
	POR     X2, X1

// func mark(marks []uint64, text []byte, set *markedBytes)
TEXT ·mark(SB), NOSPLIT, $0-56
	MOVQ marks_base+0(FP), DI
	MOVQ marks_len+8(FP), CX
	MOVQ text_base+24(FP), SI
	MOVQ set+48(FP), DX
	SPLAT(0, X3)
	SPLAT(1, X4)
	SPLAT(2, X5)
	SPLAT(3, X6)
	SPLAT(4, X7)
	SHLQ $2, CX
	JZ   done

sixteen:
	MOVOU    (SI), X0
	MOVO     X0, X1
	PCMPEQB  X3, X1
	MATCH(X4)
	MATCH(X5)
	MATCH(X6)
	MATCH(X7)
	PMOVMSKB X1, AX
	MOVW     AX, (DI)
	ADDQ     $16, SI
	ADDQ     $2, DI
	DECQ     CX
	JNZ      sixteen

done:
	RET
