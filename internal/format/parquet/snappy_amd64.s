#include "textflag.h"

// func decodeSnappyElements(dst, src []byte) bool
//
// SI and R8 are the position in src and its end; R10, DI and R9 are dst's start, position and end.
// For each element, BX is its kind, CX its length, DX a copy's offset, R13 where its bytes are, and R12 the next element.
TEXT ·decodeSnappyElements(SB), NOSPLIT, $0-49
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ DI, R10
	ADDQ DI, R9
	ADDQ SI, R8

element:
	MOVL (SI), R15

loaded:
	CMPQ    SI, R8
	JAE     end
	MOVBLZX R15, AX
	MOVL    AX, BX
	ANDL    $3, BX
	MOVL    AX, CX
	SHRL    $2, CX
	LEAQ    2(SI)(CX*1), R11
	LEAQ    1(SI)(BX*1), R12

	// A copy of kind 1 has three bits of length and three of its offset in the tag.
	SHRL    $8, R15
	MOVWLZX R15, DX
	MOVBLZX DX, R13
	ANDL    $0xe0, AX
	LEAL    (R13)(AX*8), R13
	MOVL    CX, AX
	ANDL    $7, AX
	ADDL    $3, AX
	CMPL    BX, $1
	CMOVLEQ R13, DX
	CMOVLEQ AX, CX
	INCL    CX
	MOVQ    DI, R13
	SUBQ    DX, R13

	// A literal takes its length as its offset, to pass the checks that are meant for copies.
	LEAQ    1(SI), AX
	TESTL   BX, BX
	CMOVQEQ R11, R12
	CMOVQEQ AX, R13
	CMOVQEQ CX, DX

	MOVQ  DI, R11
	SUBQ  R10, R11
	CMPL  CX, $16
	JA    unusual
	CMPL  BX, $3
	JEQ   unusual
	CMPQ  DX, CX
	JB    unusual
	CMPQ  DX, R11
	JA    unusual

	// The next tag is loaded before the store, which it might otherwise have to wait for.
	MOVL  (R12), R15
	MOVOU (R13), X0
	MOVOU X0, (DI)
	ADDQ  CX, DI
	MOVQ  R12, SI
	CMPQ  DI, R9
	JBE   loaded
	JMP   fail

unusual:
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
	MOVL 1(SI), DX
	LEAQ 5(SI), R12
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
	SETEQ ret+48(FP)
	RET

fail:
	MOVB $0, ret+48(FP)
	RET
