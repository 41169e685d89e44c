# Model-written support messages to a fictional shop, with model-labelled tickets.
# A `noisy` message also holds a second number or a second product.
- id: cracked-kettle
  tags: [plain]
  message: Order 48213 came today and the kettle has a crack down one side. Water goes everywhere.
  gold: { order: 48213, product: kettle, problem: broken }
- id: silent-headphones
  tags: [plain]
  message: No sound at all from the left side of my new headphones. The order number is 73058.
  gold: { order: 73058, product: headphones, problem: broken }
- id: flickering-lamp
  tags: [plain]
  message: hi, lamp from order 19644 flickered for a minute then died. tried another bulb, nothing
  gold: { order: 19644, product: lamp, problem: broken }
- id: torn-backpack
  tags: [noisy]
  message: I paid 89 euros for this backpack and the strap tore off after 2 days. Order 65027.
  gold: { order: 65027, product: backpack, problem: broken }
- id: dead-keys
  tags: [noisy]
  message: "Re 30871: the lamp is lovely, thanks, but half the keys on the keyboard do nothing."
  gold: { order: 30871, product: keyboard, problem: broken }
- id: smoking-blender
  tags: [noisy]
  message: Please ring me on 555 0142. The blender in order 82496 started smoking and won't turn on now.
  gold: { order: 82496, product: blender, problem: broken }

- id: waiting-for-lamp
  tags: [plain]
  message: Where is my lamp? Order 57302 was due on Monday and I am still waiting.
  gold: { order: 57302, product: lamp, problem: late }
- id: stuck-keyboard
  tags: [plain]
  message: Tracking for order 91450 hasn't moved all week. When will the keyboard get here?
  gold: { order: 91450, product: keyboard, problem: late }
- id: birthday-blender
  tags: [plain]
  message: The blender was meant as a birthday present. The birthday has come and gone, but no parcel. Order 26789.
  gold: { order: 26789, product: blender, problem: late }
- id: express-headphones
  tags: [noisy]
  message: 14 days since I ordered headphones with 48 hour shipping and they have not arrived. Ref 40916.
  gold: { order: 40916, product: headphones, problem: late }
- id: second-parcel
  tags: [noisy]
  message: The kettle from order 68135 got here fine. The backpack is delayed again, any news?
  gold: { order: 68135, product: backpack, problem: late }
- id: postcode-kettle
  tags: [noisy]
  message: Nothing has been delivered to postcode 10115 yet. It's a kettle, order 35562, promised last Friday.
  gold: { order: 35562, product: kettle, problem: late }

- id: charged-twice
  tags: [plain]
  message: You charged my card twice for one backpack. Order 77241. Please fix this.
  gold: { order: 77241, product: backpack, problem: billing }
- id: lost-discount
  tags: [plain]
  message: My discount code wasn't applied to order 12908, so I paid full price for the kettle.
  gold: { order: 12908, product: kettle, problem: billing }
- id: invoice-tax
  tags: [plain]
  message: Good morning. The invoice for our keyboard (order 54673) adds the tax two times. Could you correct it?
  gold: { order: 54673, product: keyboard, problem: billing }
- id: dearer-lamp
  tags: [noisy]
  message: The site said 45 for the lamp but you took 54 from my account. This is order 88320.
  gold: { order: 88320, product: lamp, problem: billing }
- id: card-fee
  tags: [noisy]
  message: Card ending 4417 shows an extra fee I never agreed to, for the headphones in order 23194.
  gold: { order: 23194, product: headphones, problem: billing }
- id: overcharged-blender
  tags: [noisy]
  message: "Order 60785: the price of the kettle is right, but I was overcharged for the blender."
  gold: { order: 60785, product: blender, problem: billing }

- id: small-backpack
  tags: [plain]
  message: The backpack is too small for my laptop, so I'd like to send it back. Order 39017.
  gold: { order: 39017, product: backpack, problem: return }
- id: changed-mind
  tags: [plain]
  message: Changed my mind about the blender, box is unopened. How do I return order 94528?
  gold: { order: 94528, product: blender, problem: return }
- id: wrong-shade
  tags: [plain]
  message: Nothing wrong with the lamp in order 71863, it just doesn't suit the room. Will you take it back?
  gold: { order: 71863, product: lamp, problem: return }
- id: thirty-days
  tags: [noisy]
  message: Am I still inside the 30 days to return a keyboard? I got it on the 12th, order 15479.
  gold: { order: 15479, product: keyboard, problem: return }
- id: keeping-one
  tags: [noisy]
  message: I'm keeping the keyboard from order 46350 but don't need the headphones. Can I have a return label?
  gold: { order: 46350, product: headphones, problem: return }
- id: two-kettles
  tags: [noisy]
  message: We were given 2 more as wedding gifts, so the kettle we bought (order 83706) can go back to you.
  gold: { order: 83706, product: kettle, problem: return }
