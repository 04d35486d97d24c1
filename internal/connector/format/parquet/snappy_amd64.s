#include "textflag.h"

// func decodeSnappyElements(dst, src []byte, tags *[256]snappyTag) bool
//
// SI and R8 are the position in src and its end; R10, DI and R9 are dst's start, position and end.
// For each element, AX is its tag, BX its kind, CX its length, DX a copy's offset, and R13 where its bytes are.
TEXT ·decodeSnappyElements(SB), NOSPLIT, $0-57
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ tags+48(FP), R14
	MOVQ DI, R10
	ADDQ DI, R9
	ADDQ SI, R8

element:
	MOVL (SI), DX
	PCALIGN $32

loaded:
	CMPQ    SI, R8
	JAE     end
	MOVBLZX DX, AX
	INCQ    SI

	// The bytes after the tag are counted without the table, whose latency every later element would have to wait for.
	MOVL    AX, R12
	SHRL    $2, R12
	INCL    R12
	MOVL    AX, BX
	SHRL    $8, DX
	ADDL    AX, AX
	MOVL    0(R14)(AX*8), CX
	ANDL    4(R14)(AX*8), DX
	ORL     8(R14)(AX*8), DX
	MOVQ    DI, R11
	SUBQ    DX, R11
	MOVQ    SI, R13
	ANDL    $3, BX
	CMOVLNE BX, R12
	CMOVQNE R11, R13
	CMPL    DX, CX
	JB      unusual
	CMPQ    R11, R10
	JLT     unusual

	// The next tag is loaded before the store, which it might otherwise have to wait for.
	MOVL  (SI)(R12*1), DX
	MOVOU (R13), X0
	MOVOU X0, (DI)
	ADDQ  CX, DI
	ADDQ  R12, SI
	CMPQ  DI, R9
	JBE   loaded
	JMP   fail

unusual:
	MOVL  12(R14)(AX*8), CX
	ADDQ  SI, R12
	MOVQ  DI, R11
	SUBQ  R10, R11
	TESTL BX, BX
	JNZ   copy
	CMPL  CX, $60
	JBE   literal

	// The length follows in 1 to 4 bytes.
	SUBL $60, CX
	MOVL (R13), DX
	ADDQ CX, R13
	SHLL $3, CX
	MOVQ $1, AX
	SHLQ CX, AX
	DECQ AX
	ANDQ AX, DX
	LEAQ 1(DX), CX

literal:
	LEAQ (R13)(CX*1), R12
	CMPQ R12, R8
	JA   fail
	MOVQ $16, DX
	JMP  move

copy:
	CMPL BX, $3
	JNE  checkOffset
	MOVL (SI), DX
	LEAQ 4(SI), R12
	MOVQ DI, R13
	SUBQ DX, R13

checkOffset:
	LEAQ -1(DX), AX
	CMPQ AX, R11
	JAE  fail

move:
	MOVQ R12, SI
	MOVQ DI, AX
	ADDQ CX, DI
	CMPQ DI, R9
	JA   fail
	CMPQ DX, $16
	JAE  bySixteen

	// The bytes from R13 to AX repeat. Each step doubles them, until a block no longer overlaps its source.
byDoubling:
	MOVOU (R13), X0
	MOVOU X0, (AX)
	ADDQ  DX, AX
	ADDQ  DX, DX
	CMPQ  AX, DI
	JAE   element
	CMPQ  DX, $16
	JB    byDoubling

bySixteen:
	MOVOU (R13), X0
	MOVOU X0, (AX)
	ADDQ  $16, R13
	ADDQ  $16, AX
	CMPQ  AX, DI
	JB    bySixteen
	JMP   element

end:
	JNE   fail
	CMPQ  DI, R9
	SETEQ ret+56(FP)
	RET

fail:
	MOVB $0, ret+56(FP)
	RET
