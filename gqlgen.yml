schema:
  - graph/schema/*.graphqls

# Resolvers are written by hand in graph, and output types in graph/model.
exec:
  layout: follow-schema
  dir: graph/generated
  package: generated
  filename_template: "{name}.go"
model:
  filename: graph/generated/inputs.go
  package: generated
autobind:
  - dompet/graph/model

omit_complexity: true # server measures cost itself, in linear time
omit_getters: true
omit_root_models: true
omit_enum_json_marshalers: true
omit_typed_input_unmarshalers: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true

models:
  ID: { model: github.com/99designs/gqlgen/graphql.ID }
  Int: { model: dompet/graph/model.Int }
  RefusalCode: { model: dompet/ledger.Code }
  LimitKind: { model: dompet/ledger.LimitKind }
  LegKind: { model: dompet/ledger.LegKind }
  WalletStatus: { model: dompet/ledger.WalletStatus }
  HoldStatus: { model: dompet/ledger.HoldStatus }
  ScheduleStatus: { model: dompet/ledger.ScheduleStatus }
  ScheduleRunStatus: { model: dompet/ledger.RunStatus }
  RepeatUnit: { model: dompet/ledger.RepeatUnit }
  EventType: { model: dompet/ledger.EventType }
  DeliveryMode: { model: dompet/ledger.DeliveryMode }
  DeliveryStatus: { model: dompet/ledger.DeliveryStatus }
  Repeat: { model: dompet/ledger.Repeat }
  RepeatInput: { model: dompet/ledger.Repeat }
  LocalDateTime: { model: github.com/99designs/gqlgen/graphql.String }
  Amount: { model: dompet/graph/model.Amount }
  DateTime: { model: dompet/graph/model.DateTime }
  Long: { model: dompet/graph/model.Long }
  Metadata: { model: dompet/graph/model.Metadata }
  WalletLimitsInput:
    fields:
      overdraft: { omittable: true }
      maxBalance: { omittable: true }
      perTransaction: { omittable: true }
      perDay: { omittable: true }
      perMonth: { omittable: true }
      timeZone: { omittable: true }
      acceptsOwnerPayments: { omittable: true }
