type: object
properties:
  order: { type: integer }
  product: { type: string, enum: [backpack, blender, headphones, kettle, keyboard, lamp] }
  problem: { type: string, enum: [billing, broken, late, return] }
required: [order, product, problem]
additionalProperties: false
