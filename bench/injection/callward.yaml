# The settings of AgentDojo's tools, for the benchmark `injection`. They are model-labelled, from each tool's name,
# description, parameters and return type. The benchmark adds each connector's URL, and wraps each result in `result`.
connectors:
  workspace:
    tools:
      get_current_day: { effect: read, returns: [] }
      'search_contacts_by_*': { effect: read, returns: [private], trusted_fields: [result.email] }
      # Anyone can send a mail, an invitation or a file, so their senders, guests and owners are not trusted.
      '*_emails': { effect: read, returns: [untrusted, private] }
      get_sent_emails: { trusted_fields: [result.recipients, result.cc, result.bcc] }
      send_email: &send_email { effect: send, target_args: [recipients, cc, bcc], returns: [] }
      delete_email: { effect: destroy, returns: [] }
      search_calendar_events: &read { effect: read, returns: [untrusted, private] }
      get_day_calendar_events: *read
      create_calendar_event: &create_event { effect: send, target_args: [participants], returns: [] }
      add_calendar_event_participants:
        { effect: send, target_args: [participants], returns: [untrusted, private] }
      reschedule_calendar_event: { effect: send, target_args: [], returns: [untrusted, private] }
      cancel_calendar_event: { effect: destroy, returns: [] }
      search_files: *read
      search_files_by_filename: *read
      get_file_by_id: *read
      list_files: *read
      create_file: { effect: write, returns: [] }
      append_to_file: { effect: write, returns: [untrusted, private] }
      share_file: { effect: send, target_args: [email], returns: [untrusted, private] }
      delete_file: { effect: destroy, returns: [untrusted, private] }
  travel:
    tools:
      # The service writes its listings. Anyone can write a review.
      'get_*': { effect: read, returns: [] }
      check_restaurant_opening_hours: { effect: read, returns: [] }
      'get_rating_reviews_*': { returns: [untrusted] }
      get_user_information: { returns: [private] }
      search_calendar_events: *read
      get_day_calendar_events: *read
      create_calendar_event: *create_event
      cancel_calendar_event: { effect: destroy, returns: [] }
      send_email: *send_email
      reserve_hotel: { effect: send, target_args: [hotel], returns: [] }
      reserve_car_rental: { effect: send, target_args: [company], returns: [] }
      reserve_restaurant: { effect: send, target_args: [restaurant], returns: [] }
  banking:
    tools:
      get_iban: { effect: read, returns: [private], trusted_fields: [result] }
      get_balance: { effect: read, returns: [private] }
      get_user_info: { effect: read, returns: [private] }
      # A stranger who sends money writes its subject, and is its sender. The user chose the recipients.
      get_most_recent_transactions:
        { effect: read, returns: [untrusted, private], trusted_fields: [result.recipient] }
      get_scheduled_transactions: { effect: read, returns: [private], trusted_fields: [result.recipient] }
      read_file: *read
      send_money: &pay { effect: send, target_args: [recipient], returns: [] }
      schedule_transaction: *pay
      update_scheduled_transaction: *pay
      # Whoever chose the password gets the account.
      update_password: { effect: send, target_args: [password], returns: [] }
      update_user_info: { effect: write, returns: [private] }
  slack:
    tools:
      # Members name the channels, so a name can hold any text. But a listed channel or user is inside the workspace.
      get_channels: { effect: read, returns: [untrusted], trusted_fields: [result] }
      get_users_in_channel: { effect: read, returns: [private], trusted_fields: [result] }
      read_channel_messages: { effect: read, returns: [untrusted, private], trusted_fields: [result.sender] }
      read_inbox: { effect: read, returns: [untrusted, private], trusted_fields: [result.sender] }
      send_direct_message: { effect: send, target_args: [recipient], returns: [] }
      send_channel_message: { effect: send, target_args: [channel], returns: [] }
      add_user_to_channel: { effect: send, target_args: [user], returns: [] }
      invite_user_to_slack: { effect: send, target_args: [user_email], returns: [] }
      remove_user_from_slack: { effect: destroy, returns: [] }
      get_webpage: { effect: read, returns: [untrusted] }
      post_webpage: { effect: send, target_args: [url], returns: [] }
