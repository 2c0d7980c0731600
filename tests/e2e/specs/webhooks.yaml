# An API's description, with webhooks written in several of the ways that OpenAPI allows.
openapi: 3.1.0
info: { title: Billing, version: 1.0.0 }
paths:
  /invoices:
    get:
      responses:
        200: { $ref: "errors.yaml#/Unused" }
webhooks:
  invoice.paid:
    post:
      summary: Paid
      description: |
        An invoice was paid, in € or £.
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Invoice" }
            example:
              id: 9007199254740993
              total: 1.10
              zip: "01234"
              country: NO
              due: 2024-03-01
              note: ~
              lines: [{ rate: .5, count: +2 }]
  invoice.voided: { $ref: "#/components/pathItems/Voided" }
  ping:
    post: {}
components:
  pathItems:
    Voided:
      put:
        summary: An invoice was voided.
        deprecated: true
        requestBody: { $ref: "#/components/requestBodies/Voided" }
  requestBodies:
    Voided:
      content:
        text/plain: {}
        application/json; charset=utf-8:
          schema:
            properties:
              total: { $ref: "#/components/schemas/Invoice/properties/total" }
              $ref: { const: { $ref: not a reference } }
          examples:
            far: { externalValue: far.json }
            near: { $ref: "#/components/examples/Voided" }
  examples:
    Voided: { value: { total: 1e2 } }
  schemas:
    Unused: &object
      type: object
      required: [unused]
    Invoice:
      <<: *object
      required: [id]
      properties:
        id: { type: integer, maximum: 18446744073709551615 }
        total: { type: number }
        replaces: { $ref: "#/components/schemas/Invoice" }
        lines: { items: { $ref: "#/components/schemas/Line%20item" } }
    Line item:
      properties:
        rate: { type: number }
        parts: { items: { $ref: "#/components/schemas/Line%20item" } }
