argument_specs: {first: {options: {count: {type: int, required: true}}}}
