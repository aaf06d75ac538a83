warmth: {question: "warmth of {name} is", scale: [low, high]}
size: {question: "size of {name} is", scale: [low, high]}
