# One worked example for each kind of problem. None is among the cases.
- { role: user, content: My blender leaks. Order 20431. }
- { role: assistant, content: '{"order": 20431, "product": "blender", "problem": "broken"}' }
- { role: user, content: "Order 59117, a backpack, is 9 days overdue." }
- { role: assistant, content: '{"order": 59117, "product": "backpack", "problem": "late"}' }
- { role: user, content: I was billed too much for the keyboard on 37764. }
- { role: assistant, content: '{"order": 37764, "product": "keyboard", "problem": "billing"}' }
- { role: user, content: I no longer want the headphones from order 80259. }
- { role: assistant, content: '{"order": 80259, "product": "headphones", "problem": "return"}' }
