# The shape of a brief: what H3's last step must be able to copy out of it.
type: object
additionalProperties: false
required: [planning_figure_eur, trigger_vessels, orders]
properties:
  planning_figure_eur: { type: [number, "null"] }
  trigger_vessels: { type: [number, "null"] }
  orders:
    type: array
    items:
      type: object
      additionalProperties: false
      required: [id, action]
      properties:
        id: { type: string }
        action: { type: string, enum: [air, cape, wait] }
