package onnx

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields in onnx.proto, by message.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpsets              = 1, 2, 7, 8
	opsetVersion                                                        = 2
	graphNodes, graphName, graphInitializers, graphInputs, graphOutputs = 1, 2, 5, 11, 12
	nodeInputs, nodeOutputs, nodeType, nodeAttributes                   = 1, 2, 4, 5
	attributeName, attributeFloat, attributeInt, attributeInts          = 1, 2, 3, 8
	attributeText, attributeType                                        = 4, 20
	tensorShape, tensorType, tensorName, tensorRaw                      = 1, 2, 8, 9
	valueName, valueType, typeTensor, typeElement, typeShape            = 1, 2, 1, 1, 2
	shapeDimensions, dimensionSize, dimensionName                       = 1, 1, 2
)

// The types of a tensor's values, and of attributes.
const (
	typeFloat, typeInt32, typeInt64, typeBool = 1, 6, 7, 9
	isFloat, isInt, isText, isInts            = 1, 2, 3, 7
)

// message is an encoded protobuf message. Each method appends a field.
type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) numbers(field protowire.Number, values []int) message {
	for _, value := range values {
		m = m.number(field, value)
	}
	return m
}

// start opens a field whose bytes the caller adds.
func (m message) start(field protowire.Number, size int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.BytesType), uint64(size))
}

func (m message) inner(field protowire.Number, inner message) message {
	return append(m.start(field, int64(len(inner))), inner...)
}

func (m message) text(field protowire.Number, text string) message {
	return m.inner(field, message(text))
}

func tensorHeader(name string, kind int, shape []int) message {
	return message{}.numbers(tensorShape, shape).number(tensorType, kind).text(tensorName, name)
}

func attribute(name string, kind int) message {
	return message{}.text(attributeName, name).number(attributeType, kind)
}

func intAttribute(name string, value int) message {
	return attribute(name, isInt).number(attributeInt, value)
}

func intsAttribute(name string, values ...int) message {
	return attribute(name, isInts).numbers(attributeInts, values)
}

func textAttribute(name, value string) message {
	return attribute(name, isText).text(attributeText, value)
}

func floatAttribute(name string, value float32) message {
	tagged := protowire.AppendTag(attribute(name, isFloat), attributeFloat, protowire.Fixed32Type)
	return protowire.AppendFixed32(tagged, math.Float32bits(value))
}

// valueInfo declares an input or an output. Its dimensions are those that vary, then those that do not.
func valueInfo(name string, kind int, varying []string, fixed ...int) message {
	var shape message
	for _, dimension := range varying {
		shape = shape.inner(shapeDimensions, message{}.text(dimensionName, dimension))
	}
	for _, size := range fixed {
		shape = shape.inner(shapeDimensions, message{}.number(dimensionSize, size))
	}
	described := message{}.number(typeElement, kind).inner(typeShape, shape)
	return message{}.text(valueName, name).inner(valueType, message{}.inner(typeTensor, described))
}
